from lifecore.pet.commands import Create
from lifecore.pet.decider import PET, decide
from lifecore.pet.events import Created, Paused, Resumed, SleptThrough, Waited
from tests.shared.pet.games import by, egg, given, play, rules, when

BORN = 1_000_000
MONTH = 30 * 86_400_000


def ticking_egg(turn_seconds=10):
    return given(*decide(None, Create(rules=rules(turn_seconds=turn_seconds)), BORN))


def caught_up(pet, now):
    while (due := PET.next_tick(pet)) is not None and due <= now:
        pet = given(*PET.tick(pet), pet=pet)
    return pet


def test_the_clock_starts_at_creation():
    half_second = rules(turn_seconds=0.5)
    assert decide(None, Create(rules=half_second), BORN) == [
        Created(rules=half_second, next_turn_at=BORN + 500)
    ]


def test_a_tick_is_a_wait_that_moves_the_clock_on():
    assert PET.tick(ticking_egg()) == [Waited(**by(), next_turn_at=BORN + 20_000)]


def test_a_tick_moves_a_sleeping_pets_clock_too():
    pet = play(ticking_egg(), "wait wait wait play play play")
    assert PET.tick(pet) == [
        SleptThrough(**by(1, 1, 1, 2), action="wait", next_turn_at=BORN + 20_000)
    ]


def test_only_full_periods_are_turns():
    assert caught_up(ticking_egg(), BORN + 49_999).age == 4


def test_a_command_takes_a_turn_of_its_own_and_leaves_the_clock_alone():
    pet = play(ticking_egg(), "feed wait", now=BORN + 4_000)
    assert (pet.age, PET.next_tick(pet)) == (2, BORN + 10_000)


def test_the_clock_stops_at_death():
    pet = caught_up(ticking_egg(), BORN + MONTH)
    assert (pet.age, pet.cause, PET.next_tick(pet)) == (14, "hunger", None)


def test_a_pause_keeps_the_part_of_a_turn_already_gone():
    assert when(ticking_egg(), "pause", BORN + 3_000) == [Paused(at=BORN + 3_000)]
    paused = given(Paused(at=BORN + 3_000), pet=ticking_egg())
    assert (PET.next_tick(paused), PET.tick(paused), PET.view(paused)["paused"]) == (None, [], True)
    assert when(paused, "resume", BORN + MONTH) == [Resumed(next_turn_at=BORN + MONTH + 7_000)]
    resumed = play(paused, "resume", BORN + MONTH)
    assert (resumed.age, PET.next_tick(resumed)) == (0, BORN + MONTH + 7_000)


def test_a_paused_pet_still_takes_commands_and_stays_paused():
    pet = play(ticking_egg(), "pause feed wait", BORN)
    assert (pet.age, PET.next_tick(pet)) == (2, None)


def test_resuming_under_a_clock_set_back_brings_no_turn_forward():
    pet = play(play(ticking_egg(), "pause", BORN + 3_000), "resume", now=5)
    assert PET.next_tick(pet) == BORN + 10_000


def test_pausing_under_a_clock_set_back_does_not_freeze_the_pet_later():
    pet = play(play(ticking_egg(), "pause", now=5), "resume", BORN + 60_000)
    assert PET.next_tick(pet) == BORN + 70_000


def test_only_a_running_clock_is_paused_and_only_a_paused_one_resumed():
    assert "has no clock" in when(egg(), "pause").cause
    assert "has no clock" in when(egg(), "resume").cause
    assert "is not paused" in when(ticking_egg(), "resume").cause
    assert "already paused" in when(play(ticking_egg(), "pause"), "pause").cause
