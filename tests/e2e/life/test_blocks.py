"""Blocks on real workers."""

import os
import signal

import pytest

from lifeservice import Command
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.local.service import LocalService
from lifeservice.simulations.worlds.stepping.run_store import RunStore
from tests.support.processes import EAGER_BLOCKS, Lifectl, eventually, is_running


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    lifectl = Lifectl(tmp_path_factory.mktemp("home"), PYTHONPATH=EAGER_BLOCKS)
    try:
        lifectl("up", "--workers", "4")
        with lifectl.client() as client:
            yield client
    finally:
        LocalService(lifectl.home).stop()


@pytest.fixture
def runs(client):
    # Under Seeds it never settles, which would let the step skip to its end.
    client.new_world("w", size=(4096, 4096), topology="torus", rule="B2/S", seed=1)
    client.store(Command("w", "step", {"generations": 10**12}))
    yield RunStore(client.stores.scratch, client.entity("w").uid)
    client.cancel("w")
    assert client.verify("w") is None
    client.delete("w")


def signal_a_block_s_worker(client, runs, number):
    """Returns its pid, and the run that it was in."""

    def all_at_work():
        state = runs.read()
        is_settled = state and state.run.grid.columns and state.run.round
        return is_settled and state.run.round.kind == "blocks" and not state.free() and state

    state = eventually(all_at_work, 60)
    # The first to claim is the one that opened the round, and may still be between tasks.
    name = max(state.all_claims(), key=lambda claim: claim.time).worker
    (pid,) = (each.pid for each in live_workers(client.stores.scratch) if each.name == name)
    os.kill(pid, number)
    return pid, state.run


def test_a_worker_that_is_told_to_stop_finishes_its_block_first(client, runs):
    pid, run = signal_a_block_s_worker(client, runs, signal.SIGTERM)
    eventually(lambda: not runs.is_current(run.token))
    assert runs.run().grid.generation > run.grid.generation
    eventually(lambda: not is_running(pid))


@pytest.mark.parametrize("harm", [signal.SIGSTOP, signal.SIGKILL])
def test_a_step_goes_on_within_ten_seconds_of_losing_a_block_s_worker(client, runs, harm):
    pid, _ = signal_a_block_s_worker(client, runs, harm)
    try:
        for _ in range(2):  # The first round may have needed nothing more of it.
            before = runs.run().grid.generation
            eventually(lambda before=before: runs.run().grid.generation > before, seconds=10)
    finally:
        if harm == signal.SIGSTOP:
            os.kill(pid, signal.SIGCONT)
