import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from lifecore.life.pictures.samples import sampled


def samples(life, *words):
    lines = life("plot", *words, "--json").out.splitlines()
    return {each["generation"]: each["population"] for each in map(json.loads, lines)}


def test_the_r_pentominos_peak_and_end(life):
    found = samples(life, "r-pentomino", "-n", 1103, "--every", 1)
    assert list(found) == list(range(1104))
    assert (found[0], max(found.values()), found[821], found[1103]) == (5, 319, 319, 116)


@pytest.mark.parametrize("generations", [0, 1001, 10_000])
def test_about_a_thousand_samples_reach_from_the_first_generation_to_the_last(life, generations):
    found = samples(life, "glider", "-n", generations)
    assert (min(found), max(found)) == (0, generations) and set(found.values()) == {5}
    assert min(generations, 500) < len(found) <= 1001


def test_the_terminal_gets_a_chart(life):
    text = life("plot", "diehard", "-n", 200).out
    assert "Population of diehard" in text and "40┤" in text
    assert "peak is 40 at generation 94. It ends with 0 at 200." in text


def test_each_kind_of_file(life):
    Path("$a_<b>$.rle").write_text("3o!")
    for name in ("a.csv", "a.png", "a.svg"):
        life("plot", "$a_<b>$.rle", "-n", 2, "-o", name, "--theme", "light")
    assert Path("a.csv").read_text() == "generation,population\n0,3\n1,3\n2,3\n"
    assert ElementTree.parse("a.svg").getroot().tag.endswith("svg")
    with Image.open("a.png") as image:
        assert image.size == (1200, 675) and image.getpixel((0, 0))[:3] == (255, 255, 255)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("glider -o a.gif", "no kind of chart"),
        ("glider -o - --json", "both print"),
        ("glider --every 0", "1 or more"),
        ("glider -n 1e30 --every 1", "at most 1,000,000"),
        ("glider --world w", "not both"),
        ("--world w --size 8x8", "--size or --world"),
        ("glider --gen 3", "Add --world"),
    ],
)
def test_bad_input_is_refused(life, line, message):
    assert message in life("plot", *line.split(), status=2).err


def test_a_long_run_is_sampled_at_a_power_of_two():
    assert sampled(7, 10**30) == range(7, 10**30, 2**90)
