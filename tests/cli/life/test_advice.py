"""What the commands that study a pattern call it, and what they advise."""

import json

import pytest


def test_a_larger_n_is_advised_only_where_it_could_help(life):
    assert "larger -n" in life("identify", "acorn", "-n", 100).out
    assert life("identify", "spacefiller").out.endswith("It was given up.\n")
    assert life("run", "gosper-gun", "--until-settled").out.endswith("so it never settles.\n")


def test_a_census_is_advised_only_where_one_can_be_taken(life):
    assert "life census" in life("identify", "diehard").out
    dying = life("identify", "A!", "--rule", "/2/3").out
    assert "methuselah" in dying and "life census" not in dying


def test_an_explosion_has_cells_and_no_count_of_objects(life):
    found = json.loads(life("census", "spacefiller", "--json").out)
    assert life("census", "spacefiller").out.splitlines()[1:] == [
        f"At generation {found['generation']:,}: {found['population']:,} cells."
    ]


@pytest.mark.parametrize(
    ("pattern", "name"),
    [("--empty", "empty world"), ("x = 3, y = 1\n3o!", "pattern"), ("3o!", "3o!")],
)
def test_a_subject_has_a_short_name(life, pattern, name):
    assert life("plot", pattern, "-n", 2).out.splitlines()[0].strip() == f"Population of {name}"


def test_a_gif_of_the_default_length_says_how_to_get_more(life):
    assert "--until-stable" in life("run", "pulsar", "-o", "a.gif").err
    assert life("run", "pulsar", "-n", 1, "-o", "a.gif").err == ""


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("p3", ["pulsar", "jam", "caterer", "cross"]),
        ("p46", ["twin-bees-shuttle", "new-gun"]),
        ("p30 gun", ["gosper-gun"]),
        ("still-life brim", ["hat"]),
        ("b-52", ["b-52-bomber"]),
        ("eater-2", ["eater-2"]),
    ],
)
def test_patterns_are_found_as_they_are_usually_written(life, text, names):
    found = life("patterns", text, "--json").out.splitlines()
    assert [json.loads(line)["name"] for line in found] == names


def test_a_misspelt_pattern_is_suggested(life):
    assert life("patterns", "pulser").err.endswith('Did you mean "pulsar"?\n')
