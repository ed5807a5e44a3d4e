"""Worlds on real workers, through the Python API."""

import os
import signal

import numpy as np
import pytest

import lifeservice
from lifeservice.api.control import up
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.local.service import LocalService
from lifeservice.simulations.worlds.stepping.run_store import RunStore
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from tests.services.simulations.worlds.pool import agrees, engine_at, spec
from tests.support.by_hand import step_request
from tests.support.processes import Lifectl, eventually

FOR_EVER = 10**12  # For worlds that reseed: any other would settle, and skip to the end.


@pytest.fixture(scope="module")
def two_workers(tmp_path_factory):
    with Lifectl(tmp_path_factory.mktemp("home")).client() as client:
        up(client, 2)
        yield client
    LocalService(client.settings.home).stop()


@pytest.fixture
def client(two_workers):
    up(two_workers, 2)
    yield two_workers
    for head in two_workers.entities():
        two_workers.delete(head.name)


def start(client, name, generations=FOR_EVER):
    request = step_request(name, generations)
    client.stores.log.append(request)
    return request.id


def latest(client, name):
    return client.watch(name).history.latest


def claims(client, name):
    state = RunStore(client.stores.scratch, client.entity(name).uid).read()
    return [each for each in state.all_claims() if each.task in state.unfinished()] if state else []


def test_arrays_go_in_and_come_out(client):
    cells = np.random.default_rng(1).random((70, 90)) < 0.4
    assert client.new_world("w", cells, topology="torus").state["population"] == cells.sum()
    assert client.step("w", 30).state["generation"] == 30
    assert (client.cells("w", 0) == cells).all()
    assert (client.cells("w") == lifeservice.step(cells, 30, topology="torus")).all()
    assert client.fork("w", "then", generation=12).state["generation"] == 12
    assert (client.cells("then") == client.cells("w", 12)).all()


def test_a_pet_and_a_world_are_not_mistaken_for_each_other(client):
    assert client.new_pet("rex", preset="easy").state["stage"] == "egg"
    for call in (client.step, client.cancel, client.cells):
        with pytest.raises(lifeservice.NotFound, match="is a pet"):
            call("rex")
    with pytest.raises(lifeservice.Refused, match="already named"):
        client.new_world("rex")


def test_two_workers_both_take_slices_of_one_step(client):
    client.new_world("w", size=(2048, 2048), seed=1, reseed=True)
    start(client, "w")
    eventually(lambda: len({claim.worker for claim in claims(client, "w")}) == 2)
    eventually(lambda: latest(client, "w"))
    state = client.cancel("w").state
    assert agrees(state, engine_at(spec(size="2048x2048", reseed=True), state["generation"]))


@pytest.mark.parametrize("harm", [signal.SIGKILL, signal.SIGSTOP])
def test_a_lost_worker_s_slice_is_redone_within_ten_seconds(client, harm):
    client.new_world("w", size=(4096, 4096), seed=1, reseed=True)
    start(client, "w")
    name = eventually(lambda: claims(client, "w"))[0].worker
    (pid,) = (each.pid for each in live_workers(client.stores.scratch) if each.name == name)
    os.kill(pid, harm)
    try:
        for _ in range(2):  # The first round may have needed nothing more of it.
            before = latest(client, "w")
            eventually(lambda before=before: latest(client, "w") > before, seconds=10)
    finally:
        if harm == signal.SIGSTOP:
            os.kill(pid, signal.SIGCONT)
    client.cancel("w")
    assert client.verify("w") is None


def test_long_steps_on_small_worlds_spread_to_a_new_worker(client):
    up(client, 1)
    for name in "ab":
        client.new_world(name, size=(64, 64), reseed=True)
        start(client, name)
        eventually(lambda name=name: latest(client, name))
    up(client, 2)
    eventually(lambda: len({claim.worker for name in "ab" for claim in claims(client, name)}) == 2)


def test_long_steps_starve_no_other_world_and_go_on_after_a_restart(client):
    up(client, 1)
    for name, side in (("long", 64), ("short", 8)):
        client.new_world(name, size=(side, side), seed=1, reseed=True)
    id = start(client, "long")
    eventually(lambda: latest(client, "long"))
    assert client.step("short", 3, timeout=20).state["generation"] == 3

    (saved, *_) = eventually(Checkpoints(client.stores.log, client.entity("long").uid).all)
    LocalService(client.settings.home).stop()
    client.close()
    runs = RunStore(client.stores.scratch, client.entity("long").uid)
    assert eventually(runs.run).grid.generation >= saved.generation > 0
    assert client.cancel("long").state["generation"] >= saved.generation
    assert client.outcome(id, timeout=1).state["running"] is False


def test_a_cancel_frees_the_only_worker_from_a_call_that_would_take_hours(client):
    def is_stuck():
        """Whether one task has run for twice as long as a round should take."""
        state = RunStore(client.stores.scratch, client.entity("seeds").uid).read()
        return state and any(state.now - claim.time > 3 for claim in state.all_claims())

    up(client, 1)
    cells = b"o$bo1000000bo$bo999999bo$o1000000bo$1000002bo!"
    client.new_world("seeds", b"x = 0, y = 0, rule = B2/S\n" + cells)
    start(client, "seeds", 10**9)
    eventually(is_stuck, 120)
    client.cancel("seeds")
    client.delete("seeds")
    client.new_world("small", size=(8, 8))
    assert client.step("small", 3, timeout=30).state["generation"] == 3
