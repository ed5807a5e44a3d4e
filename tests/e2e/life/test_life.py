"""The `life` commands, through the installed `lifectl` and real workers."""

from PIL import Image

from lifecore.life.cells.digest import as_hex
from tests.cli.life.boards import board_of
from tests.support.terminal import in_terminal

WORLD_FIELDS = ("generation", "population", "rule", "topology", "width", "height", "digest")


def test_a_soup_is_made_stepped_and_exported_as_life_run_would(lifectl, tmp_path):
    grid = ("--size", "100x70", "--topology", "torus", "--random", "0.3", "--reseed")
    seed = lifectl.json("life", "new", "soup", *grid)["seed"]
    stepped = lifectl.json("life", "step", "soup", "-n", "2e3")
    local = lifectl.json("life", "run", *grid, "--seed", seed, "-n", 2000, "-o", tmp_path / "a.rle")
    assert (stepped["name"], stepped["version"], stepped["generation"]) == ("soup", 3, 2000)
    assert [stepped[field] for field in WORLD_FIELDS] == [local[field] for field in WORLD_FIELDS]
    assert lifectl("life", "export", "soup", "-o", "-").stdout == (tmp_path / "a.rle").read_text()
    assert lifectl.lines("life", "list") == [stepped]


def test_a_pattern_from_stdin_flies_on_the_plane_and_its_past_is_kept(lifectl):
    lifectl("life", "new", "g", "-", input="x = 3, y = 3\nbo$2bo$3o!")
    assert "c/4 diagonal" in lifectl("life", "step", "g", "--until-stable").stdout
    assert lifectl("life", "show", "g", "--gen", 1, "--plain").stdout == "O.O\n.OO\n.O.\n"
    assert lifectl("life", "show", "g").stdout.splitlines() == [
        "  ██",
        "    ██",
        "██████",
        "g: generation 4, population 5, B3/S23, 3x3 on the plane",
    ]
    refusal = lifectl("life", "show", "g", "--gen", 5, status=1).stderr
    assert "Choose one from 0 to 4" in refusal
    lifectl("life", "undo", "g")
    assert "only generation 0." in lifectl("life", "show", "g", "--gen", 5, status=1).stderr


def test_a_large_worlds_past_is_drawn_to_fit_the_terminal(lifectl, client):
    client.new_world("big", size=(4096, 4096), seed=1)
    client.step("big", 3)
    population = board_of(size="4096x4096", generations=2).cells.population()
    shown = lifectl("life", "show", "big", "--gen", 2, env={"COLUMNS": "40", "LINES": "18"})
    *picture, headline = shown.stdout.splitlines()
    assert [len(line) for line in picture] == [32] * 16 and "\x1b" not in shown.stdout
    assert headline.startswith(f"big: generation 2, population {population:,},")


def test_a_gif_has_the_frames_asked_for_and_ends_at_gen(lifectl, client, tmp_path):
    client.new_world("w", size=(64, 32), seed=1)
    client.step("w", 60)
    span = ("--from-gen", 10, "--gen", 50, "--every", 5)
    state = lifectl.json("life", "export", "w", "-o", tmp_path / "w.gif", *span)
    assert state["digest"] == as_hex(board_of(size="64x32", generations=50).cells.digest())
    with Image.open(tmp_path / "w.gif") as image:
        assert image.n_frames == 9


def test_a_repeat_with_the_same_id_makes_the_same_world_once(lifectl, client):
    first, again = (lifectl.json("life", "new", "w", "--id", "one") for _ in range(2))
    assert first == again and client.show("w").state["version"] == 1


def test_a_step_loads_nothing_heavy(lifectl, client):
    client.new_world("w", size=(8, 8))
    done = lifectl("life", "step", "w", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "redis" in imported and not imported & {"numpy", "numba", "pydantic", "rich", "rq"}
    assert done.stdout.startswith("w: generation 1,")


def test_ctrl_c_leaves_the_step_running_and_cancel_ends_it(lifectl, client):
    client.new_world("w", reseed=True)
    with in_terminal(lifectl, "life", "step", "w", "-n", "1e15", "--id", "long") as terminal:
        terminal.shows("of 1,000,000,000,000,000 generations")
        terminal.process.sendintr()
        assert terminal.ends() == 130
        assert "still running. To end it, run: lifectl life cancel w" in terminal.output
    assert client.show("w").state["running"]
    assert "The step was cancelled." in lifectl("life", "cancel", "w").stdout
    reached = client.outcome("long").state["generation"]
    assert lifectl.json("life", "step", "w", "--no-wait")["stored"]
    assert client.step("w").state["generation"] == reached + 2


def test_a_step_says_whether_it_found_what_it_was_sent_for(lifectl, client):
    client.new_world("r", "r-pentomino")
    for option, n, finding in [
        ("--until-stable", 5, "use --until-settled"),
        ("--until-settled", 5, "It has not settled."),
        ("--until-settled", 5000, "It settles at generation 1,103."),
    ]:
        assert finding in lifectl("life", "step", "r", option, "-n", n).stdout
    assert len(lifectl("life", "step", "r").stdout.splitlines()) == 1
