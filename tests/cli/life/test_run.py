"""`life run` and `life patterns`, called in this process."""

import io
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

CASES = Path(__file__).parents[2] / "cases" / "life"


def world(life, *words):
    return json.loads(life("run", *words, "--json").out)


def test_json_is_the_world_with_the_time_taken(life):
    result = world(life, "r-pentomino", "-n", "1e9")
    assert result.pop("seconds") > 0 and len(result.pop("digest")) == 16
    assert result == {
        "generation": 10**9,
        "population": 116,
        "rule": "B3/S23",
        "states": 2,
        "topology": "plane",
        "width": 499_999_949,
        "height": 499_999_973,
        "period": None,
        "dx": None,
        "dy": None,
        "seed": None,
    }


def test_a_chosen_seed_is_shown_and_gives_the_same_soup_again(life):
    first = life("run", "-n", 3, "-o", "-")
    seed = first.err.split("seed is ")[1].strip(".\n")
    again = life("run", "-n", 3, "-o", "-", "--seed", seed, "--threads", 1, "--random", "35%")
    assert again.out == first.out and "256x256 bounded" in again.err and "seed" not in again.err


@pytest.mark.parametrize(
    ("words", "generation", "finding"),
    [
        (["glider"], 4, "period 4, moving at c/4 diagonal"),
        (["lwss"], 4, "period 4, moving at c/2 orthogonal"),
        (["pulsar", "--size", "32x32"], 3, "oscillates with period 3"),
        (["block"], 1, "stands still"),
        (["diehard"], 130, "died out"),
        (["acorn", "-n", 50], 50, "not become stable"),
        (["r-pentomino", "-n", 999], 999, "use --until-settled"),
    ],
)
def test_until_stable_says_what_it_found(life, words, generation, finding):
    text = life("run", *words, "--until-stable").out
    assert f"generation {generation}," in text and finding in text


@pytest.mark.parametrize("name", ["a.rle", "a.mc"])
def test_a_run_can_go_on_from_its_output(life, name):
    life("run", "acorn", "-n", 40, "-o", name)
    assert world(life, name, "-n", 60)["digest"] == world(life, "acorn", "-n", 100)["digest"]


@pytest.mark.parametrize(
    ("words", "frames"),
    [
        (["-n", 500], 100),
        (["-n", 9], 10),
        (["--until-stable"], 5),
        (["-n", 90, "--every", 4, "--from-gen", 50], 11),
    ],
)
def test_a_gif_shows_the_end_of_the_run(life, words, frames):
    life("run", "glider", *words, "-o", "a.gif")
    with Image.open("a.gif") as image:
        assert image.n_frames == frames


@pytest.mark.parametrize(
    ("words", "frames"),
    [
        ("pulsar --until-stable", 3),
        ("pulsar -n 7", 6),
        ("gosper-gun -n 5000", 90),
        ("lwss -n 9 --follow", 8),
    ],
)
def test_a_gif_that_repeats_has_whole_periods(life, words, frames):
    life("run", *words.split(), "-o", "a.gif")
    with Image.open("a.gif") as image:
        assert image.n_frames == frames


def test_a_methuselahs_picture_is_of_its_ash_unless_all_is_asked_for(life):
    words = "run", "r-pentomino", "-n", "1e6", "-o", "a.png"
    assert "--box all" in life(*words, "--cell-size", 1).err
    with Image.open("a.png") as image:
        assert np.count_nonzero(np.array(image)) == 116 - 6 * 5
    assert "scaled down" in life(*words, "--box", "all").err


def test_a_pattern_can_come_down_stdin_and_warnings_go_to_stderr(life, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"x = 3, y = 1\n3o")))
    done = life("run", "-", "--json")
    assert json.loads(done.out)["height"] == 3 and 'no closing "!"' in done.err


def test_a_built_in_name_wins_over_a_file(life):
    Path("glider").write_text("3o!")
    assert [world(life, name)["population"] for name in ("glider", "./glider")] == [5, 3]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["gilder"], 'Did you mean "glider"?'),
        ([""], "neither a built-in pattern nor a file"),
        (["missing.rle"], '"missing.rle" cannot be read'),
        (["~nobody-at-all/a.rle"], "cannot be read"),
        ([CASES / "refuse_cut.rle"], "refuse_cut.rle"),
        (["-n", "1e30", "--reseed", "-o", "a.txt"], "names no format"),
        (["-n", "1e30", "--reseed", "-o", "nowhere/a.rle"], "cannot be written"),
        (["-o", "-", "--json"], "both print to stdout"),
        (["-n", "-1"], "-n must be a whole number"),
        (["--threads", "0"], "--threads must be"),
        (["--random", "dense"], "--random must be"),
        (["--random", "nan"], "--random must be"),
        (["--seed", "x"], "--seed must be"),
        (["--theme", "light"], "Name a .png or .gif"),
        (["-o", "a.rle", "--box", "0,0,5,5"], "Name a .png or .gif"),
        (["-o", "a.png", "--fps", "5"], "Name a .gif"),
        (["-o", "a.png", "--theme", "pink"], "dark or light"),
        (["-o", "a.png", "--box", "0,0,0,5"], "--box must be"),
        (["-o", "a.png", "--cell-size", "0"], "--cell-size must be"),
        (["-o", "a.png", "--cell-size", "200", "-n", 0], "smaller --box"),
        (["-o", "a.gif", "--fps", "nan"], "--fps must be"),
        (["-o", "a.gif", "--from-gen", "5"], "--from-gen must be from 0 to 1"),
        (["-o", "a.gif", "--from-gen", "0", "-n", "1e18"], "LIFECTL_MAX_FRAMES"),
        (["--watch"], "needs a terminal"),
    ],
)
def test_bad_input_is_refused_before_any_work(life, words, message):
    assert message in life("run", *words, status=2).err


def test_a_file_over_the_limit_names_the_setting(life, monkeypatch):
    monkeypatch.setenv("LIFECTL_MAX_FILE_BYTES", "10")
    assert "LIFECTL_MAX_FILE_BYTES" in life("run", CASES / "torus.rle", status=2).err


def test_every_listed_pattern_runs(life):
    listed = [json.loads(line) for line in life("patterns", "--json").out.splitlines()]
    assert len(listed) >= 12
    for each in listed:
        assert world(life, each["name"], "-n", 0)["population"] == each["population"]


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("--empty", "population 0, B3/S23, on the plane"),
        ("--empty --size 9x8 --topology klein", "9x8 klein"),
        ("glider --rule /2/3", "(3 states)"),
        ("glider --rule LifeHistory --marks", "(7 states)"),
    ],
)
def test_the_grid_options_reach_the_summary(life, line, text):
    assert text in life("run", *line.split(), "-n", 0).out


def test_a_rule_file_is_run_and_its_colours_are_drawn(life):
    table = "n_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n"
    Path("Dot.rule").write_text(f"@RULE Dot\n@TABLE\n{table}@COLORS\n2 255 0 7\n")
    life("run", "o!", "--rule", "Dot.rule", "-n", 1, "-o", "a.png", "--box", "0,0,1,1")
    with Image.open("a.png") as image:
        assert image.convert("RGB").getpixel((0, 0)) == (255, 0, 7)


def test_patterns_are_searched_by_words(life):
    found = life("patterns", "oscillator", "period 15").out
    assert "pentadecathlon" in found and "blinker" not in found
    assert "Try fewer words" in life("patterns", "teapot", "gun").err


@pytest.mark.parametrize(("words", "end", "lifespan"), [([], 1103, 1103), (["-n", 500], 500, None)])
def test_until_settled_stops_at_the_lifespan(life, words, end, lifespan):
    result = world(life, "r-pentomino", "--until-settled", *words)
    assert (result["generation"], result["lifespan"]) == (end, lifespan)
