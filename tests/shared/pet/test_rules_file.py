import pytest
from hypothesis import given as for_all
from hypothesis import strategies as st

from lifecore.errors import BadInput
from lifecore.pet.decider import PET
from lifecore.pet.presets import PRESETS
from lifecore.pet.rules_file import create_command, preset_toml
from tests.shared.pet.games import given, play, rules


def read(text, preset="classic", tick=None):
    data = text.encode() if isinstance(text, str) else text
    return PET.commands.validate_python(
        create_command(preset, data, tick, file_name="r.toml")
    ).rules


@pytest.mark.parametrize("preset", PRESETS)
def test_a_printed_preset_reads_back_as_itself(preset):
    assert read(preset_toml(preset)) == PRESETS[preset]


def test_a_file_changes_only_the_keys_it_names_at_any_depth():
    assert read("commands.play.energy = -1", "easy").commands.play.model_dump() == {
        "hunger": 0,
        "waste": 0,
        "boredom": -10,
        "energy": -1,
    }


def test_a_tick_wins_over_the_file():
    assert read("turn_seconds = 5", tick=0.5).turn_ms == 500
    assert read("turn_seconds = 5", "companion", tick=0).turn_ms == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    assert read("# café\r\nlifespan\u00a0= 99".encode(encoding)) == rules(lifespan=99)


def test_rules_can_let_a_pet_live_for_millions_of_turns():
    command = create_command(rules_file=b"lifespan = 5_000_000\nmax_need = 1_000_000_000")
    pet = given(*PET.decide(None, PET.commands.validate_python(command), 0))
    assert play(pet, "wait " * 500).stage == "adult"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lifspan = 9", 'r.toml: "lifspan" is not a rule. Did you mean "lifespan"?'),
        ("[species.dargon]\nrest = 1", '"species.dargon" is not a rule. Did you mean "dragon"?'),
        ("evolve.dave.min.Hunger = 1", 'Did you mean "hunger"?'),
        ("warn.x = 1", "Choose from: need, critical, tired."),
        ('"\\u001b[2J" = 1', r'"\x1b[2J" is not a rule'),
        ("max_need = 0", "max_need must be at least 1, not 0."),
        ("warn.need = 101", "warn.need must be at most 100, not 101."),
        ("lifespan = 1.5", "lifespan must be a whole number, not 1.5."),
        ("lifespan = true", "lifespan must be a whole number, not true."),
        ('lifespan = "80"', 'lifespan must be a whole number, not the text "80".'),
        ("lifespan = 0x" + "f" * 9000, "not a number that long."),
        ("care_wakes = 1", "care_wakes must be true or false, not 1."),
        ("warn = 3", "warn must be a table with the keys need, critical, tired, not 3."),
        ("turn_seconds = nan", "turn_seconds must be"),
        ("turn_seconds = 0.001", "turn_seconds (0.001) must be at least 0.01"),
        ("evolve.dave.command = 'nap'", 'evolve.dave.command must be "feed", "clean"'),
        ("lifespan = 3", "lifespan (3) must be above hatch_age (3)."),
        ("start_need = 12", "max_need (12) must be above start_need (12)."),
        ("evolve.fairy.min.waste = 60", "in evolve.fairy, min.waste (60) must not be above max"),
        ("```toml\nlifespan = 90\n```", "r.toml is in a Markdown fence"),
        ("# nothing\n", "r.toml holds no rules"),
        ("\nlifespan 80", "line 2"),
        ("a = " + "[" * 5000, "r.toml"),
        ("#" * 70_000, "over the limit of 64 KiB"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_rule_is_named(text, message):
    with pytest.raises(BadInput) as error:
        read(text)
    assert message in error.value.message


def test_every_bad_rule_is_reported_at_once():
    with pytest.raises(BadInput, match=r"(?s)max_need must.*lifspan"):
        read("lifspan = 9\nmax_need = 0")


def test_a_misspelt_preset_is_named():
    with pytest.raises(BadInput, match='Did you mean "companion"'):
        create_command("compnion")


@for_all(st.binary(max_size=40) | st.text("lifespan=[].019\n", max_size=20))
def test_any_bytes_give_rules_or_a_clear_error(data):
    try:
        assert read(data).lifespan > 0
    except BadInput as error:
        assert error.message.startswith("r.toml")
