import pytest
from hypothesis import given
from hypothesis import strategies as st

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import PLANE, Topology
from lifecore.life.rules.rule import Rule
from lifecore.life.rules.text import format_rule, parse_rule

SPELLINGS = {
    "B3/S23": ["b3s23", "S23/B3", "s23b3", "23/3", " B3 / S32 ", "B3_S23", "Conway's Life", "LIFE"],
    "B23/S3": ["3/23"],
    "B2/S": ["b2s", "/2", "B2", "S/B2", "seeds"],
    "B/S23": ["S23", "23/", "/S23"],
    "B36/S23": ["High-Life"],
    "B3678/S34678": ["Day & Night", "DayAndNight"],
    "B35678/S5678": ["Diamoeba"],
    "B345/S5": ["Long Life"],
    "B368/S245": ["Morley"],
    "B1357/S1357": ["Replicator"],
    "B3/S23:T20,20": ["Life:t20"],
    "B3/S23:P0,68": ["23/3 : p0, 68"],
}
REFUSED = {
    "Generations": ["345/2/4", "/2/3", "B2/S/C3", "B2/S345/G4", "g4b2s345", "B2a/S/3"],
    "non-totalistic": [
        "B2n3/S23-q",
        "B2-a_S12",
        "b2cs23",
        "23-q/3",
        "MAPARYXfhZofugWaH7oaIDogBZ+/",
    ],
    "Larger than Life": ["R5,C0,M1,S34..58,B34..45,NM:T9,9", "5,34,45,34,58", "r5b34t45s34t58"],
    "hexagonal": ["B2/S34H", "34/2h", "B2o/S2m34H"],
    "von Neumann": ["B13/S012V", "012/13v"],
    "Klein": ["B3/S23:K20*,16"],
    "cross-surface": ["B3/S23:C20,16"],
    "sphere": ["B3/S23:S20"],
    "shift": ["B3/S23:T30+5,20", "B3/S23:T30,20-2"],
    "unknown rule": ["B39/S23", "", "23", "Wire", "B3/B3", "B\u0663/S23", "Life:", "Life:T5,5,5"],
}


@pytest.mark.parametrize(
    ("canonical", "text"), [(rule, text) for rule, texts in SPELLINGS.items() for text in texts]
)
def test_each_spelling_gives_its_rule(canonical, text):
    rule, suffix = parse_rule(text)
    assert format_rule(rule, suffix or PLANE) == canonical


def test_a_suffix_of_zeros_names_the_plane_and_no_suffix_names_nothing():
    assert parse_rule("Life:T0,0")[1] == PLANE
    assert parse_rule("Life")[1] is None


@pytest.mark.parametrize(
    ("cause", "text"), [(cause, text) for cause, texts in REFUSED.items() for text in texts]
)
def test_other_families_are_refused_by_name_and_quoted(cause, text):
    with pytest.raises(BadInput) as raised:
        parse_rule(text)
    assert [name for name in REFUSED if name in raised.value.message] == [cause]
    assert f'"{text}"' in raised.value.message


counts = st.frozensets(st.integers(0, 8))


@given(counts, counts, st.builds(Topology, st.integers(1, 10**9), st.integers(0, 9), st.booleans()))
def test_the_canonical_text_reads_back(birth, survival, topology):
    rule = Rule(birth, survival)
    assert parse_rule(format_rule(rule, topology)) == (rule, topology)
