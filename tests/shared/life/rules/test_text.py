import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import PLANE, Topology
from lifecore.life.rules.rule import life_like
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
    "B3/S2-i34q": ["tlife", "b3s2acekn34q", "B3_S2-I34Q"],
    "B2a34/S3": ["3/2a34"],
    "B3/S2a34": ["B3/2a34"],
    "B2-a4aceikny/S": ["B2ceikn4-qjrtwz/S"],
    "B23/S": ["B2-3/S", "B2aceikn3/S", "B332/S"],
    "B2/S34H": ["34/2h"],
    "B13/S012V": ["012/13v"],
    "MAPARYXfw": ["mapARYXfw==", "MAPARYXf//2"],
    "W22": ["w22"],
    "345/2/4": ["B2/S345/4", "S345/B2/4", "B2/S345/C4", "B2/S345/G4", "g4b2s345", "Star Wars"],
    "/2/3": ["B2/S/3", "b2s/3", "Brian's Brain"],
    "34/2/4H": ["34/2H/4", "g4b2s34h"],
    "R5,C0,M1,S34..58,B34..45,NM": ["5,34,45,34,58", "r5b34t45s34t58", "Bosco"],
    "R5,C0,M1,S34..58,B34..45,NM:T10,12": ["R5,C2,M1,S34..58,B34..45,NM:T0,12"],
    "R2,C3,S3-5,7-8,B,NN": ["R2,C3,S5,3,4,7,8,B,NN"],
    "WireWorld": ["wireworld"],
    "B36/S23:S9": ["b36s23super:s9", "HighLifeHistory:S9"],
    "B3/S23:K10,20*": ["Life:K10,20", "Life:k10,20*+0"],
    "B3/S23:K10*+1,20": ["Life:K10*-3,20"],
    "B3/S23:T10+3,8": ["Life:T10+13,8"],
    "B3/S23:C9,9": ["Life:c9"],
}
REFUSED = {
    "B39/S23": '"9" is more neighbours',
    "B7/S2H": "Use 0 to 6",
    "B2y/S23": '"y" is no arrangement of 2',
    "B8c/S": "Leave it out",
    "B22a/S": '"2" is given twice',
    "B3/S2?": '"?" cannot stand there',
    "B\u0663/S23": "cannot stand there",
    "B2o/S2m34H": "non-totalistic hexagonal",
    "23/3/257": "257 states",
    "23/03/4": "cannot have B0",
    "MAPARYXfhZ": "7 characters after MAP",
    "MAPARY?fw": '"?" is not Base64',
    "W31": "must be even",
    "R501,C0,M1,S1..2,B1..2,NM": "R1 to R500",
    "R1,C0,S9,B3": '"9" is more cells',
    "R2,C0,S5-3,B3": "backwards",
    "R2,C0,S3": 'no "B"',
    "R2,C0,S3,B3,Q1": '"Q1" cannot stand there',
    "R2,C0,S3,B3,N@ab": "custom neighbourhood is not supported",
    "JvN29": "29-state automaton",
    "Hutton32": "32-state automaton",
    "3D5..7/6": "a 3D rule",
    "B39/S23History": '"9"',
    "Life:S10,10": "one size",
    "Life:K0,9": "can be 0",
    "Life:T9+1,9+1": "only one side",
    "Life:K9+1,8*": "on its twisted side",
    "Life:T9*,8": "Klein bottle",
    "Hilife": 'Did you mean "HighLife"?',
    **dict.fromkeys(["", "23", "Wire", "B3/B3", "Life:", "Life:T5,5,5"], "unknown rule"),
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


@pytest.mark.parametrize("text", REFUSED)
def test_a_refusal_quotes_the_rule_and_names_the_fault(text):
    with pytest.raises(BadInput) as raised:
        parse_rule(text)
    assert REFUSED[text] in raised.value.message
    assert f'"{text}"' in raised.value.message


def test_any_text_is_read_or_refused():
    rng, texts = random.Random(1), [*SPELLINGS, *REFUSED]
    for _ in range(1000):
        first, second = rng.sample(texts, 2)
        text = first[: rng.randint(0, len(first))] + second[rng.randint(0, len(second)) :]
        with suppress(BadInput):
            rule, suffix = parse_rule(text)
            assert parse_rule(format_rule(rule, suffix or PLANE))[0] == rule, text


counts = st.frozensets(st.integers(0, 8))


@given(counts, counts, st.builds(Topology, st.integers(1, 10**9), st.integers(0, 9), st.booleans()))
def test_the_canonical_text_reads_back(birth, survival, topology):
    rule = life_like(birth, survival)
    assert parse_rule(format_rule(rule, topology)) == (rule, topology)
