"""Searches through the real service."""

import csv
import io
import re
import shlex
import time
from collections import Counter

import pytest
from PIL import Image

from lifeservice import BadInput, Command, Pattern, Refused
from lifeservice.api.control import up
from lifeservice.simulations.searches.rounds import SearchBoard
from lifeservice.store import keys
from tests.support.processes import eventually
from tests.support.soups import ROOT, TOTALS
from tests.support.terminal import in_terminal

FINDINGS = ("soups", "objects", "samples", "longest")


def findings(state):
    return {key: state[key] for key in FINDINGS}


def start(client, name, soups=10**9):
    id = client.store(Command(name, "run", {"soups": soups}))
    eventually(lambda: client.show(name).state["soups"], 120)
    return id


def test_the_totals_are_exact_on_one_worker_and_on_two(own_lifectl):
    with own_lifectl.client() as client:
        up(client, 1)
        client.new_search("one", root=ROOT)
        assert client.run_search("one", 1000).state["objects"] == TOTALS["1000"]
        one = client.run_search("one", 9000).state
        up(client, 2)
        client.new_search("two", root=ROOT)
        two = client.run_search("two").state
    assert one["objects"] == TOTALS["10000"]
    assert findings(two) == findings(one)
    assert two["samples"]["xq4_27deee6"][0] == f"{ROOT}386"


def test_a_search_is_cancelled_continued_forked_backed_up_and_verified(client, lifectl, tmp_path):
    client.new_search("s", root=ROOT, symmetry="D2_+1")
    id = start(client, "s")
    stopped = client.cancel_search("s").state
    assert (stopped["running"], client.outcome(id).events[-1]["data"]) == (
        False,
        {"reason": "cancelled"},
    )
    with pytest.raises(Refused, match="no run to cancel"):
        client.cancel_search("s")
    client.fork("s", "twin", at=1)
    assert client.run_search("s", 50).state["soups"] == stopped["soups"] + 50
    twin = client.run_search("twin", stopped["soups"] + 50).state
    assert findings(twin) == findings(client.show("s").state)
    tailed = [each.state["soups"] for each in client.tail("s", first=1, follow=False)]
    assert tailed == sorted(tailed)

    lifectl("backup", tmp_path / "all.backup")
    for name in ("s", "twin"):
        client.delete(name)
    lifectl("restore", tmp_path / "all.backup")
    assert client.show("twin").state == twin
    assert client.verify("s") is None


def test_losing_the_board_again_and_again_changes_no_count(client):
    client.new_search("s", root=ROOT)
    id, board = (
        start(client, "s", 10_000),
        SearchBoard(client.stores.scratch, client.entity("s").uid),
    )
    for _ in range(4):
        board.clear()
        time.sleep(0.15)
    assert client.outcome(id).state["objects"] == TOTALS["10000"]


def test_worlds_and_pets_are_served_while_a_search_fills_the_workers(client):
    client.new_world("w", size=(64, 64), seed=1)
    client.step("w")
    client.new_search("s")
    start(client, "s")
    assert client.step("w", 100, timeout=20).state["generation"] == 101
    client.new("pet", "rex", timeout=20)
    assert client.show("s").state["running"]
    eventually(lambda: [each["unit"] for each in client.status()["steps"]] == ["soups"])
    uid = client.entity("s").uid
    client.delete("s")
    eventually(lambda: not any(uid in str(each) for each in client.status()["workers"]))


def test_soups_that_explode_are_counted_and_hold_nothing_up(client):
    client.new_search("s", rule="B2/S", root=ROOT)
    state = client.run_search("s", 4).state
    assert sum(state["objects"].values()) == 4
    assert not any(code.startswith("x") for code in state["objects"])


def test_patterns_are_searched_in_place_of_soups_and_name_the_samples(client):
    glider = Pattern.load("glider")
    crashes = [glider | glider.flip("x").shift(9, dy) for dy in range(-3, 4)] * 10
    client.new_search("s", patterns=["#N nought\nx = 2, y = 2\n2o$2o!", *crashes])
    state = client.run_search("s").state
    each = (Counter(crash.census()["objects"]) for crash in crashes[:7])
    expected = {code: 10 * count for code, count in sum(each, Counter()).items()}
    assert state["objects"] == Counter(expected) + Counter(xs4_33=1)
    assert (state["soups"], state["patterns"], state["root"]) == (71, 71, None)
    assert state["samples"]["xs4_33"][0] == "nought"
    lifespans = [crash.census()["lifespan"] for crash in crashes[:7]]
    assert state["longest"][0]["seed"] == f"pattern {lifespans.index(max(lifespans)) + 2}"
    client.fork("s", "twin", at=1)
    assert findings(client.run_search("twin").state) == findings(state)

    client.stores.log.redis.hset(keys.part(client.entity("s").uid, "attachment"), "1", "spoilt")
    assert "damaged" in client.verify("s").detail


def test_a_sample_tells_apart_patterns_of_one_name(client):
    client.new_search("s", patterns="#N try\n2o$2o!\n#N try\n3o!\n3o!")
    assert client.run_search("s").state["samples"] == {
        "xp2_7": ["try, pattern 2 (line 4)", "pattern 3 (line 5)"],
        "xs4_33": ["try"],
    }


def test_a_file_that_is_cut_short_gets_a_warning(lifectl, tmp_path):
    (file := tmp_path / "cut.rle").write_text("3o!\nx = 3, y = 3\nbo$2bo$2o")
    warned = lifectl("search", "new", "s", "--patterns", file).stderr
    assert 'cut.rle, line 2: The pattern has no closing "!"' in warned


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"symmetry": "C3"}, "C1, C2_1"),
        ({"rule": "B2/S34H", "symmetry": "D8_1"}, "D8_1"),
        ({"rule": "B03/S23"}, "B0"),
        ({"rule": "/2/3"}, "two"),
        ({"rule": "B3/S23:T10,10"}, "plane"),
        ({"root": "a\x1b[2J"}, "cannot be a root"),
        ({"patterns": "o!", "root": "a"}, "cannot go with patterns"),
        ({"patterns": "#C nothing\n"}, "is empty"),
        ({"patterns": "x = 1, y = 1\no!\n\n#N b\nx = 3, y = 2\n3o$\no?!"}, "line 7"),
        ({"patterns": "x = 1, y = 1\no!\nx = 1, y = 1\no\nx = 1, y = 1\no!"}, "line [35]"),
        ({"patterns": "x=1,y=1,rule=Life\no!\n\nx=1,y=1,rule=B36/S23\no!"}, "line 4: Its rule"),
        ({"patterns": "o!\nx=1,y=1,rule=B03/S23\no!"}, "line 2: The pattern's rule cannot"),
        ({"patterns": ["o!", "2o!", "o?!"]}, "^Pattern 3, line 1"),
        ({"patterns": ["o!", "2o!3o!"]}, "^Pattern 2 is several"),
        ({"patterns": []}, "The list is empty"),
        ({"patterns": "o2000bo!"}, "line 1: .* 1,024 cells a side"),
    ],
)
def test_bad_input_stores_nothing(client, fields, words):
    with pytest.raises(BadInput, match=words):
        client.new_search("s", **fields)
    assert client.states() == []


def test_the_command_line_lists_and_exports_the_objects(lifectl, client, tmp_path):
    lifectl("search", "new", "s", "--root", '=1+"a",')
    state = lifectl.json("search", "run", "s", "-n", 200)
    assert lifectl.lines("search", "list") == [state]
    assert re.search(
        r"\d+ +\d+\.\d% +=1\S+ +block \(xs4_33\)", lifectl("search", "show", "s").stdout
    )
    assert (
        list(lifectl.json("search", "show", "s", "--rarest", 2)["objects"])
        == list(state["objects"])[-2:]
    )

    for extension in ("csv", "rle", "png"):
        lifectl("search", "show", "s", "-o", tmp_path / f"s.{extension}")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "s.csv").read_text())))
    assert {row["apgcode"]: int(row["count"]) for row in rows} == state["objects"]
    assert all(row["sample"] == "'" + state["samples"][row["apgcode"]][0] for row in rows)
    populations = (Pattern.load(code).population for code in state["objects"])
    assert Pattern.load(tmp_path / "s.rle").population == sum(populations)
    assert Image.open(tmp_path / "s.png").width > 500


def test_a_csv_spells_out_the_controls_in_a_pattern_s_name(lifectl, client, tmp_path):
    client.new_search("s", patterns="#N a\x1b[2Jb\n3o!")
    client.run_search("s")
    lifectl("search", "show", "s", "-o", tmp_path / "s.csv")
    assert (tmp_path / "s.csv").read_text().splitlines()[1] == r"xp2_7,blinker,1,1.0,a\x1b[2Jb"


@pytest.mark.slow
def test_the_demo_shows_a_search(own_lifectl):
    assert "lifectl_11629  glider-producing switch engine" in own_lifectl("demo").stdout


@pytest.mark.parametrize("rule", ["Life", "tlife"])
def test_no_two_objects_of_an_rle_sheet_ever_meet(lifectl, client, tmp_path, rule):
    client.new_search("s", root=ROOT, rule=rule)
    objects = client.run_search("s", 7000 if rule == "Life" else 300).state["objects"]
    lifectl("search", "show", "s", "-o", tmp_path / "s.rle")
    found = Pattern.load(tmp_path / "s.rle").census()
    assert (found["lifespan"], found["objects"]) == (0, dict.fromkeys(objects, 1))


def test_show_gives_the_command_that_opens_the_rarest_soup(lifectl, client):
    client.new_search("s", root="a b", rule="HighLife", symmetry="D4_+1")
    rarest = list(client.run_search("s", 50).state["objects"])[-1]
    command = shlex.split(lifectl("search", "show", "s").stdout.rpartition("run: lifectl ")[2])
    assert command[:2] == ["life", "run"]
    assert rarest in lifectl.json("life", "census", *command[2:])["objects"]


def test_a_run_shows_its_rate_and_its_discoveries(lifectl, client):
    client.new_search("s", root=ROOT)
    with in_terminal(lifectl, "search", "run", "s", "-n", "1e9") as terminal:
        terminal.shows("of 1,000,000,000 soups")
        terminal.shows(" a second")
        eventually(
            lambda: re.search(rf"New: .*\(x.*\) in {ROOT}\d", terminal.text + terminal.output)
        )
        client.cancel_search("s")
        assert terminal.ends() == 0
        assert "was cancelled" in terminal.output
