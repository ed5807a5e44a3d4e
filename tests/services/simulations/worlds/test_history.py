"""Any past generation: as cells, as a frame, as a fork, and as verify computes it."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import lifeservice
from lifecore.life.cells.geometry import Box, Viewport
from lifecore.world.facts import GenerationSummary
from lifecore.world.layout import Rows
from lifeservice.errors import NotFound
from lifeservice.simulations.worlds.queries import watching
from lifeservice.simulations.worlds.queries.history import History
from lifeservice.simulations.worlds.queries.watching import Watcher
from lifeservice.simulations.worlds.stepping import hand
from lifeservice.simulations.worlds.storage import checkpoints
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints, thinned
from lifeservice.simulations.worlds.storage.run import Grid
from lifeservice.store import keys
from tests.services.simulations.worlds.crew import agrees, engine_at, plan

pytestmark = pytest.mark.usefixtures("short_rounds")

WORLDS = [
    {"size": "300x200", "topology": "torus"},
    {"size": "100x90", "density": 0.03, "reseed": True},
    {"pattern": "acorn", "size": "200x150"},
    {"size": "30x20"},
    {"pattern": "r-pentomino"},
]


def history(crew):
    return History(crew.stores, crew.head)


@pytest.mark.parametrize("world", WORLDS)
def test_every_generation_is_the_same_with_or_without_the_caches(crew, always_saving, world):
    world = crew.create(plan(**world))
    crew.step(25)
    crew.start(10**6)
    reached = crew.reach(45)
    assert history(crew).latest == reached
    assert Checkpoints(crew.stores.log, crew.head.uid).all()
    crew.poll()
    for _ in range(2):
        past = history(crew)
        for generation in (0, 13, 25, 41, reached):
            assert agrees(past.state(past.board(generation)), engine_at(world, generation))
        with pytest.raises(NotFound, match=f"from 0 to {reached}"):
            past.board(reached + 1)
        crew.lose_scratch()
        crew.stores.log.redis.delete(keys.part(crew.head.uid, "cache"))


def test_a_range_of_boards_includes_both_ends(crew):
    world = crew.create(plan(b"#N Name\n#C Note\nx = 3, y = 3\nb2o$2o$bo!"))
    crew.step(20)
    digests = [board.cells.digest() for board in history(crew).boards(2, 20, 9)]
    assert digests == [engine_at(world, at).board().cells.digest() for at in (2, 11, 20)]
    assert history(crew).about() == world.about


@pytest.mark.parametrize("held_cells", [watching.HELD_CELLS, 0])
@pytest.mark.parametrize("world", WORLDS)
def test_a_frame_is_the_shade_of_the_cells_then(crew, monkeypatch, world, held_cells):
    monkeypatch.setattr(watching, "HELD_CELLS", held_cells)
    world = crew.create(plan(**world))
    watcher, box = Watcher(crew.stores, crew.head), world.topology.box
    views = [Viewport(-33, -21, 70, 9), Viewport(-90, -70, 40, 40, 4), Viewport(10**6, 0, 3, 3)]
    views += [Viewport(box.left - 64, box.top, 6, 4, 128)] if box.area else []

    def check(wanted, generation, running):
        cells = engine_at(world, generation).board().cells
        for view in views:
            frame = watcher.frame(view, wanted)
            assert (frame.generation, frame.running) == (generation, running)
            assert (frame.population, frame.bounds) == (cells.population(), cells.bounds())
            assert np.allclose(frame.density_map, cells.density_map(view))

    check(None, 0, running=False)
    crew.start(10**6)
    check(None, reached := crew.reach(30), running=True)
    crew.cancel()
    for back in range(3):
        check(reached - back, reached - back, running=False)


@pytest.mark.parametrize(("workers", "topology"), [("ab", None), ("a", None), ("a", "plane")])
def test_a_frame_moves_only_what_its_view_needs(crew, workers, topology):
    crew.names = list(workers)
    crew.create(plan(size="4096x4096", topology=topology))
    crew.step(1)
    sent = lambda: crew.stores.scratch.info()["total_net_output_bytes"]  # noqa: E731
    for view in (Viewport(-2048, -2048, 64, 64, 64), Viewport(5, 5, 160, 96, 2)):
        before = sent()
        Watcher(crew.stores, crew.head).frame(view)
        assert sent() - before < 4096**2 / 8 / 50


def test_a_viewer_whose_grid_has_gone_is_shown_the_next(crew):
    world = crew.create(plan(size="300x200"))
    crew.start(10**6)
    crew.reach(10)

    def aim(_bounds):
        crew.reach(20)
        return Viewport(0, 0, 9, 9)

    frame = Watcher(crew.stores, crew.head).frame(aim)
    assert agrees(frame.state, engine_at(world, 20))


@pytest.mark.parametrize(("generation", "steps"), [(0, 0), (7, 1), (25, 1), (38, 2)])
def test_a_fork_can_start_at_any_generation_reached(crew, always_saving, generation, steps):
    world = crew.create(plan("acorn", size="100x90", reseed=True))
    crew.step(25)
    crew.start(10**6)
    reached = crew.reach(40)
    with pytest.raises(NotFound, match="no generation"):
        crew.client.fork_request("w", "copy", None, reached + 1, None)
    request = crew.client.fork_request("w", "copy", None, generation, None)
    crew.client.delete("w")
    crew.client.store(replace(request, name="w"))
    state = crew.finish(request.id)
    assert agrees(state, engine_at(world, generation))
    assert state["version"] == 1 + 2 * steps
    assert agrees(crew.step(30), engine_at(world, generation + 30))
    assert crew.client.verify("w") is None


def test_verify_names_the_first_step_that_a_worker_got_wrong(crew, monkeypatch):
    crew.create(plan(size="100x90"))
    crew.step(5)
    monkeypatch.setattr(hand, "rule_of", lambda _: plan(rule="B3678/S34678").rule)
    crew.names = ["fresh", "workers"]
    crew.step(5), crew.step(5)
    difference = crew.client.verify("w")
    assert (difference.version, "generation 10" in difference.detail) == (5, True)


def test_replay_adds_every_nth_generation_inside_steps(crew):
    world = crew.create(plan(size="30x20"))
    crew.step(7), crew.step(6)
    for _ in range(2):
        states = [each.state for each in crew.client.replay("w", every=3)]
        assert [state["generation"] for state in states] == [0, 0, 3, 6, 7, 7, 9, 12, 13]
        assert all(agrees(state, engine_at(world, state["generation"])) for state in states)


def checkpoint(generation, size, side):
    census = GenerationSummary(
        generation=generation, population=0, digest="0" * 16, width=1, height=1
    )
    layout = Rows.of(Box.centred(side, side))
    return Grid(census=census, place="checkpoint", layout=layout, stored_bytes=size)


@pytest.mark.parametrize(
    ("size", "side", "count"), [(100, 64, 32), (8 << 20, 8192, 8), (300 << 20, 65536, 3)]
)
def test_checkpoints_thin_with_age_inside_the_budget(size, side, count):
    kept = []
    for generation in range(1, 2001):
        kept = thinned([*kept, checkpoint(generation, size, side)], 0)
    assert (len(kept), kept[-1].generation) == (count, 2000)
    marks = [0, *(grid.generation for grid in kept)]
    if count == checkpoints.MOST:
        assert all(
            after - before <= max((2000 - before) / 2, 1) for before, after in pairwise(marks)
        )


def test_many_steps_leave_only_the_listed_checkpoints(crew, always_saving, monkeypatch):
    monkeypatch.setattr(checkpoints, "MOST", 3)
    crew.create(plan(size="30x20"))
    for _ in range(12):
        crew.step(1)
        crew.run_until(lambda: not crew.paused)
    listed = {grid.token for grid in Checkpoints(crew.stores.log, crew.head.uid).all()}
    fields = crew.stores.log.redis.hkeys(keys.part(crew.head.uid, "cache"))
    assert len(listed) == 3
    assert {field.decode().partition(":")[0] for field in fields} == listed | {"index"}


def test_arrays_are_stepped_without_a_server():
    row = np.zeros((3, 5), int)
    row[1, [4, 0, 1]] = 1
    assert np.argwhere(lifeservice.step(row, topology="torus")).tolist() == [[0, 0], [1, 0], [2, 0]]
    assert not lifeservice.step(row).any()
    assert lifeservice.step([[1, 1, 1]], 10**30 + 1, topology="plane").tolist() == [[True]] * 3
    assert lifeservice.step([[1, 0]], rule="B1357/S1357").tolist() == [[False, True]]


@pytest.mark.parametrize("cells", [[1, 0], [[]], [["O"]], [[1], [1, 0]], None])
def test_what_is_not_a_grid_is_refused(cells):
    with pytest.raises(lifeservice.BadInput, match="two-dimensional"):
        lifeservice.step(cells)


def test_every_public_name_can_be_imported():
    assert all(getattr(lifeservice, name).__name__ == name for name in lifeservice.__all__)


def test_the_way_to_a_past_generation_is_reported(crew, monkeypatch):
    monkeypatch.setattr("lifeservice.simulations.worlds.queries.history._REPORT_SECONDS", 0)
    world, reports = crew.create(plan(size="30x20")), []
    crew.step(200)
    past = History(crew.stores, crew.head, reports.append)
    assert agrees(past.state(past.board(150)), engine_at(world, 150))
    assert reports[0] == {"done": 16, "total": 150}
    assert all(a["done"] < b["done"] < 150 for a, b in pairwise(reports))
