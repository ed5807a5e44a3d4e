"""The viewer in a pseudo-terminal."""

import re
import signal

import pytest

from lifectl.life.drawing.camera import Camera
from lifectl.life.drawing.stored import StoredWorld
from lifectl.life.viewer import service
from lifeservice import Command
from tests.cli.life.boards import board_of
from tests.support.processes import LIFECTL, Lifectl, eventually
from tests.support.terminal import in_terminal

LEFT = "\x1b[D"


@pytest.fixture
def serverless(tmp_path):
    yield Lifectl(tmp_path / "home")
    assert not (tmp_path / "home").exists()


def shows_soup_at(terminal, generation, **options):
    population = board_of(generations=generation, **options).cells.population()
    terminal.shows(f"gen {generation:,}  pop {population:,} ")


def changes_picture(terminal, keys):
    before = terminal.picture
    terminal.press(keys)
    eventually(lambda: terminal.picture != before)


def test_every_key_works_and_the_screen_follows_a_resize(serverless):
    with in_terminal(serverless, "life", "run", "--seed", 1) as terminal:
        eventually(lambda: terminal.generation > 3, seconds=120)
        terminal.press(" ")
        terminal.shows("space play")
        terminal.press("b" * 1000)
        terminal.shows("This is the first generation.")
        terminal.press("nnn")
        shows_soup_at(terminal, 3)
        terminal.press("b")
        shows_soup_at(terminal, 2)
        terminal.press("++-")
        terminal.shows("64 gen/s")

        terminal.press("iii")
        terminal.shows("zoom 1:1")
        assert set("".join(terminal.picture[1:])) == set(" ▀▄█")
        changes_picture(terminal, LEFT)
        terminal.press("o")
        terminal.shows("zoom 1:2")
        assert re.fullmatch("[ ⠁-⣿]+", "".join(terminal.picture[1:]))
        terminal.press("f")
        terminal.shows("zoom 1:6")

        terminal.resize(140, 70)
        terminal.shows("zoom 1:2")
        eventually(lambda: "q quit" in terminal.text.splitlines()[69])
        terminal.resize(12, 3)
        terminal.shows("gen 2")

        terminal.press("q")
        assert terminal.ends() == 0
        assert "generation 2, population" in terminal.output


def test_a_large_world_is_shaded_without_colour_and_ctrl_c_restores_the_terminal(serverless):
    words = ("life", "run", "--size", "4096x4096", "--watch", "-n", 1)
    with in_terminal(serverless, *words, NO_COLOR="1") as terminal:
        terminal.shows("This is as far as you asked")
        terminal.shows("q quit")
        assert set("▒▓") < set("".join(terminal.picture[1:]))
        assert not re.search(r"\x1b\[[\d;]*[34]\d(;[\d;]+)?m", terminal.output)
        terminal.process.sendintr()
        assert terminal.ends() == 130


def test_keys_work_after_a_pattern_from_stdin_and_signals_restore_the_terminal(serverless):
    line = f"exec {LIFECTL} life run - --size 9x9 <<END\n3o!\nEND\n"
    with in_terminal(serverless, "-c", line, program="sh") as terminal:
        terminal.shows("space pause")
        terminal.process.kill(signal.SIGTSTP)
        eventually(terminal.is_as_found)
        terminal.screen.reset()
        eventually(lambda: terminal.process.kill(signal.SIGCONT) or "pause" in terminal.text)
        terminal.press(" ")
        terminal.shows("space play")
        terminal.process.kill(signal.SIGTERM)
        assert terminal.ends() == 128 + signal.SIGTERM


def test_a_long_run_has_a_progress_bar_and_ctrl_c_ends_it(serverless, tmp_path):
    words = ("life", "run", "--reseed", "-n", "1e15", "-o", tmp_path / "a.rle")
    with in_terminal(serverless, *words) as terminal:
        terminal.shows("of 1,000,000,000,000,000 generations")
        terminal.process.sendintr()
        assert terminal.ends() == 130
        assert "Nothing was written." in terminal.output and not any(tmp_path.iterdir())


def test_watch_follows_others_looks_back_freely_and_plays_by_ordinary_steps(lifectl, client):
    client.new_world("w", seed=1)
    with (
        in_terminal(lifectl, "life", "watch", "w") as terminal,
        in_terminal(lifectl, "life", "watch", "w") as bystander,
    ):
        terminal.shows("paused  w  gen 0 ")
        client.step("w", 20)
        shows_soup_at(terminal, 20)
        terminal.press("bbb")
        shows_soup_at(terminal, 17)
        terminal.press("n")
        shows_soup_at(terminal, 18)
        assert client.show("w").state["version"] == 3

        terminal.press(" ")
        eventually(lambda: terminal.generation > 40)
        terminal.press(" ")
        terminal.shows("paused")
        eventually(lambda: terminal.generation == client.show("w").state["generation"])
        reached = client.step("w", 100).state["generation"]
        shows_soup_at(terminal, reached)
        terminal.press("n")
        shows_soup_at(terminal, reached + 1)
        terminal.press("q")
        assert terminal.ends() == 0
        assert client.show("w").state["generation"] == reached + 1 and client.verify("w") is None

        shows_soup_at(bystander, reached + 1)
        client.delete("w")
        assert bystander.ends() == 1 and "w has been deleted." in bystander.output


def test_watch_follows_a_running_step_and_steps_a_large_world_itself(lifectl, client):
    client.new_world("w", size=(2048, 2048), reseed=True)
    client.store(Command("w", "step", {"generations": 10**15}))
    with in_terminal(lifectl, "life", "watch", "w") as terminal:
        terminal.shows("following")
        seen = terminal.generation
        eventually(lambda: terminal.generation > seen)
        terminal.press(" ")
        terminal.shows("Someone else is stepping this world.")
        reached = client.cancel("w").state["generation"]
        terminal.shows(f"paused  w  gen {reached:,} ")
        terminal.press("n")
        terminal.shows(f"gen {reached + 1:,} ")
        assert client.show("w").state["generation"] == reached + 1


def draw_a_glider(terminal):
    """At 2:1 on 80x24, the cell (x, y) is at column 40 + 2x and row 11 + y."""
    terminal.mouse((42, 11))
    terminal.mouse((44, 12))
    terminal.mouse((40, 13), (45, 13))


def test_the_mouse_draws_erases_pans_and_zooms_and_the_keys_go_anywhere(serverless, tmp_path):
    words = "life", "run", "--empty", "--watch", "-o", tmp_path / "a.rle"
    with in_terminal(serverless, *words) as terminal:
        terminal.shows("q quit")
        terminal.press("rd")
        terminal.shows("drawing  gen 0  pop 0 ")
        draw_a_glider(terminal)
        terminal.shows("pop 5 ")
        assert [line[40:46] for line in terminal.picture[11:14]] == ["  ██  ", "    ██", "██████"]
        terminal.mouse((40, 13), (42, 13))
        terminal.shows("pop 3 ")
        terminal.press("u")
        terminal.shows("pop 5 ")

        terminal.press("dg1e12\r")
        terminal.shows("gen 1,000,000,000,000  pop 5 ")
        terminal.press("c250000000000, 25e10\r")
        eventually(lambda: terminal.picture[13][40:46] == "██████")
        terminal.mouse((40, 13), (30, 10), (20, 5))
        eventually(lambda: terminal.picture[5][20:26] == "██████")
        terminal.shows("xy 250000000000,250000000002")
        terminal.press("\x1b[<64;21;6M" * 2)
        eventually(lambda: terminal.picture[4][20:32] == "█" * 12)

        terminal.press("gsoon\r")
        terminal.shows("The generation must be")
        terminal.press("rg+4\r?")
        terminal.shows("right drag")
        terminal.shows("gen 4  pop 5 ")
        terminal.press("q")
        assert terminal.ends() == 0
    assert "Pos=1,1" in (text := (tmp_path / "a.rle").read_text()) and "bo$2bo$3o!" in text


def test_a_stroke_is_one_edit_that_others_see_and_anyone_can_undo(lifectl, client):
    lifectl.json("life", "new", "w", "--empty")
    with (
        in_terminal(lifectl, "life", "watch", "w") as terminal,
        in_terminal(lifectl, "life", "watch", "w") as bystander,
    ):
        terminal.shows("q quit")
        terminal.press("brd")
        terminal.shows("drawing")
        draw_a_glider(terminal)
        bystander.shows("gen 0  pop 5 ")
        assert client.show("w").state["version"] == 1 + 3 * 2
        assert client.cells("w").tolist() == [[0, 1, 0], [0, 0, 1], [1, 1, 1]]

        terminal.press("n")
        bystander.shows("gen 1  pop 5 ")
        client.set_cells("w", [(9, 0), (9, 1), (10, 0), (10, 1)])
        terminal.shows("gen 1  pop 9 ")
        terminal.press("b")
        terminal.shows("gen 0  pop 5 ")
        terminal.mouse((10, 10))
        terminal.shows("The past cannot be edited.")
        terminal.press("eu")
        terminal.shows("The latest edit was undone.")
        bystander.shows("gen 1  pop 5 ")
        bystander.press("g1000\r")
        terminal.shows("gen 1,000  pop 5 ")
        assert client.verify("w") is None


def test_a_small_world_is_stepped_ahead_until_someone_else_changes_it(client, monkeypatch):
    client.new_world("w", "glider")
    opened, open_engine = [], service.open_engine
    monkeypatch.setattr(service, "open_engine", lambda *a: opened.append(a) or open_engine(*a))
    source = service.ServiceSource(client, StoredWorld(client, "w"))

    def population_after(steps):
        for _ in range(steps):
            source.move(1, lambda: None, lambda: None)
            source.close()
        return source.frame(Camera(80, 22).fitted).population

    assert (population_after(4), len(opened)) == (5, 1)
    client.paste("w", "block", (50, 0))
    assert (population_after(4), len(opened)) == (9, 2)


def test_an_error_does_not_speak_of_a_step_that_is_long_over(lifectl, client):
    client.new_world("w", "glider")
    with in_terminal(lifectl, "life", "watch", "w") as terminal:
        terminal.shows("paused  w  gen 0 ")
        terminal.press("g8\r")
        terminal.shows("paused  w  gen 8 ")
        client.delete("w")
        assert terminal.ends() == 1 and "w has been deleted." in terminal.output
        assert "will take effect" not in terminal.output
