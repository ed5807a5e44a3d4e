"""Any past generation: as cells, as a frame, as a fork, and as verify computes it."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import lifeservice
from lifecore.life.cells.geometry import Box, Viewport
from lifecore.world.facts import GenerationSummary
from lifecore.world.layout import Rows
from lifeservice.api.client import Client
from lifeservice.errors import NotFound
from lifeservice.simulations.worlds.queries import watching
from lifeservice.simulations.worlds.queries.history import History
from lifeservice.simulations.worlds.queries.watching import Watcher
from lifeservice.simulations.worlds.stepping.decompositions import base
from lifeservice.simulations.worlds.storage import checkpoints
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.grid import StoredGrid
from lifeservice.store import keys
from tests.services.simulations.worlds.pool import agrees, engine_at, spec

pytestmark = pytest.mark.usefixtures("short_rounds")

WORLDS = [
    {"size": "300x200", "topology": "torus"},
    {"size": "100x90", "density": 0.03, "reseed": True},
    {"pattern": "acorn", "size": "200x150"},
    {"size": "30x20"},
    {"pattern": "r-pentomino"},
]


def history(pool):
    return History(pool.stores, pool.head)


@pytest.mark.parametrize("world", WORLDS)
def test_every_generation_is_the_same_with_or_without_the_caches(pool, always_saving, world):
    world = pool.create(spec(**world))
    pool.step(25)
    pool.start(10**6)
    reached = pool.reach(45)
    assert history(pool).latest == reached
    assert Checkpoints(pool.stores.log, pool.head.uid).all()
    pool.poll()
    for _ in range(2):
        past = history(pool)
        for generation in (0, 13, 25, 41, reached):
            assert agrees(past.state(past.board(generation)), engine_at(world, generation))
        with pytest.raises(NotFound, match=f"from 0 to {reached}"):
            past.board(reached + 1)
        pool.lose_scratch()
        pool.stores.log.redis.delete(keys.part(pool.head.uid, "cache"))


def test_a_range_of_boards_includes_both_ends(pool):
    world = pool.create(spec(b"#N Name\n#C Note\nx = 3, y = 3\nb2o$2o$bo!"))
    pool.step(20)
    digests = [board.cells.digest() for board in history(pool).boards(2, 20, 9)]
    assert digests == [engine_at(world, at).board().cells.digest() for at in (2, 11, 20)]
    assert history(pool).about() == world.about


@pytest.mark.parametrize("in_memory_cells", [watching.IN_MEMORY_CELLS, 0])
@pytest.mark.parametrize("world", WORLDS)
def test_a_frame_is_the_density_map_of_the_cells_then(pool, monkeypatch, world, in_memory_cells):
    monkeypatch.setattr(watching, "IN_MEMORY_CELLS", in_memory_cells)
    world = pool.create(spec(**world))
    watcher, box = Watcher(pool.stores, pool.head), world.topology.box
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
    pool.start(10**6)
    check(None, reached := pool.reach(30), running=True)
    pool.cancel()
    for back in range(3):
        check(reached - back, reached - back, running=False)


@pytest.mark.parametrize(("workers", "topology"), [("ab", None), ("a", None), ("a", "plane")])
def test_a_frame_moves_only_what_its_view_needs(pool, workers, topology):
    pool.names = list(workers)
    pool.create(spec(size="4096x4096", topology=topology))
    pool.step(1)
    sent = lambda: pool.stores.scratch.info()["total_net_output_bytes"]  # noqa: E731
    for view in (Viewport(-2048, -2048, 64, 64, 64), Viewport(5, 5, 160, 96, 2)):
        before = sent()
        Watcher(pool.stores, pool.head).frame(view)
        assert sent() - before < 4096**2 / 8 / 50


def test_a_viewer_whose_grid_has_gone_is_shown_the_next(pool):
    world = pool.create(spec(size="300x200"))
    pool.start(10**6)
    pool.reach(10)

    def aim(_bounds):
        pool.reach(20)
        return Viewport(0, 0, 9, 9)

    frame = Watcher(pool.stores, pool.head).frame(aim)
    assert agrees(frame.state, engine_at(world, 20))


@pytest.mark.parametrize(("generation", "steps"), [(0, 0), (7, 1), (25, 1), (38, 2)])
def test_a_fork_can_start_at_any_generation_reached(pool, always_saving, generation, steps):
    world = pool.create(spec("acorn", size="100x90", reseed=True))
    pool.step(25)
    pool.start(10**6)
    reached = pool.reach(40)
    with pytest.raises(NotFound, match="no generation"):
        pool.client._fork_request("w", "copy", None, reached + 1, "fork")
    request = pool.client._fork_request("w", "copy", None, generation, "fork")
    pool.client.delete("w")
    pool.client.stores.log.append(replace(request, name="w"))
    state = pool.finish(request.id)
    assert agrees(state, engine_at(world, generation))
    assert state["version"] == 1 + 2 * steps
    assert agrees(pool.step(30), engine_at(world, generation + 30))
    assert pool.client.verify("w") is None


def test_verify_names_the_first_step_that_a_worker_got_wrong(pool, monkeypatch):
    pool.create(spec(size="100x90"))
    pool.step(5)
    monkeypatch.setattr(base, "rule_of", lambda _: spec(rule="B3678/S34678").rule)
    pool.names = ["fresh", "workers"]
    pool.step(5), pool.step(5)
    difference = pool.client.verify("w")
    assert (difference.version, "generation 10" in difference.detail) == (5, True)


def test_replay_adds_every_nth_generation_inside_steps(pool):
    world = pool.create(spec(size="30x20"))
    pool.step(7), pool.step(6)
    for _ in range(2):
        states = [each.state for each in pool.client.replay("w", every=3)]
        assert [state["generation"] for state in states] == [0, 0, 3, 6, 7, 7, 9, 12, 13]
        assert all(agrees(state, engine_at(world, state["generation"])) for state in states)


def checkpoint(generation, size, side):
    summary = GenerationSummary(
        generation=generation, population=0, digest="0" * 16, width=1, height=1
    )
    layout = Rows.of(Box.centred(side, side))
    return StoredGrid(summary=summary, place="checkpoint", layout=layout, stored_bytes=size)


@pytest.mark.parametrize(
    ("size", "side", "count"), [(100, 64, 32), (8 << 20, 8192, 8), (300 << 20, 65536, 3)]
)
def test_checkpoints_thin_with_age_inside_the_budget(pool, size, side, count):
    pool.create(spec(size="8x8"))
    stored = Checkpoints(pool.stores.log, pool.head.uid)
    for generation in range(1, 2001, 8):
        stored.add(checkpoint(generation + 7, size, side), 0)
    kept = stored.all()
    assert (len(kept), kept[-1].generation) == (count, 2000)
    marks = [0, *(grid.generation for grid in kept)]
    if count == checkpoints.MOST:
        assert all(
            after - before <= max((2000 - before) / 2, 8) for before, after in pairwise(marks)
        )


def test_many_steps_leave_only_the_listed_checkpoints(pool, always_saving, monkeypatch):
    monkeypatch.setattr(checkpoints, "MOST", 3)
    pool.create(spec(size="30x20"))
    for _ in range(12):
        pool.step(1)
        pool.run_until(lambda: not pool.paused)
    listed = {grid.token for grid in Checkpoints(pool.stores.log, pool.head.uid).all()}
    fields = pool.stores.log.redis.hkeys(keys.part(pool.head.uid, "cache"))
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


def test_the_way_to_a_past_generation_is_reported(pool, monkeypatch):
    monkeypatch.setattr("lifeservice.simulations.worlds.storage.replay._REPORT_SECONDS", 0)
    world, reports = pool.create(spec(size="30x20")), []
    pool.step(200)
    past = History(pool.stores, pool.head, reports.append)
    assert agrees(past.state(past.board(150)), engine_at(world, 150))
    assert reports[0] == {"done": 16, "total": 150}
    assert all(a["done"] < b["done"] < 150 for a, b in pairwise(reports))


def test_two_clients_in_one_process_can_interleave_their_replays(pool):
    world = pool.create(spec(size="30x20"))
    pool.step(100), pool.step(100)
    with Client(pool.client.settings.url, scratch_url=pool.client.settings.scratch_url) as other:
        first, second = pool.client.replay("w", every=25), other.replay("w", every=25)
        seen = [next(first).state for _ in range(3)]
        ahead = [each.state for each in second]
        seen += [each.state for each in first]
    assert [state["generation"] for state in seen][2:5] == [25, 50, 75]
    assert seen == ahead
    assert all(agrees(state, engine_at(world, state["generation"])) for state in seen)


def test_stepping_an_array_never_blames_a_flag():
    with pytest.raises(lifeservice.BadInput) as refusal:
        lifeservice.step([[1]], rule="B3/S23:T8,8")
    assert "--" not in refusal.value.message
