"""Plots on real workers."""

import os
import signal

import pytest

from lifeservice.jobs.heartbeats import live_workers
from lifeservice.local.service import LocalService
from lifeservice.simulations.worlds.requests import step_request
from lifeservice.simulations.worlds.storage.ledger import Ledger
from tests.support.processes import EAGER_PLOTS, Lifectl, eventually, is_running


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    lifectl = Lifectl(tmp_path_factory.mktemp("home"), PYTHONPATH=EAGER_PLOTS)
    try:
        lifectl("up", "--workers", "4")
        with lifectl.client() as client:
            yield client
    finally:
        LocalService(lifectl.home).stop()


@pytest.fixture
def ledger(client):
    # Under Seeds it never settles, which would let the step skip to its end.
    client.new_world("w", size=(4096, 4096), topology="torus", rule="B2/S", seed=1)
    client.store(step_request("w", 10**12))
    yield Ledger(client.stores.scratch, client.head("w").uid)
    client.cancel("w")
    assert client.verify("w") is None
    client.delete("w")


def signal_a_plot_s_worker(client, ledger, number):
    """Returns its pid, and the run that it was in."""

    def all_at_work():
        page = ledger.read()
        is_settled = page and page.run.grid.columns and page.run.round
        return is_settled and page.run.round.task == "plots" and not page.free() and page

    page = eventually(all_at_work, 60)
    # The first to claim is the one that opened the round, and may still be between tasks.
    name = max(page.all_claims(), key=lambda claim: claim.time).worker
    (pid,) = (each.pid for each in live_workers(client.stores.scratch) if each.name == name)
    os.kill(pid, number)
    return pid, page.run


def test_a_worker_that_is_told_to_stop_finishes_its_plot_first(client, ledger):
    pid, run = signal_a_plot_s_worker(client, ledger, signal.SIGTERM)
    eventually(lambda: not ledger.is_current(run.token))
    assert ledger.run().grid.generation > run.grid.generation
    eventually(lambda: not is_running(pid))


@pytest.mark.parametrize("harm", [signal.SIGSTOP, signal.SIGKILL])
def test_a_step_goes_on_within_ten_seconds_of_losing_a_plot_s_worker(client, ledger, harm):
    pid, _ = signal_a_plot_s_worker(client, ledger, harm)
    try:
        for _ in range(2):  # The first round may have needed nothing more of it.
            before = ledger.run().grid.generation
            eventually(lambda before=before: ledger.run().grid.generation > before, seconds=10)
    finally:
        if harm == signal.SIGSTOP:
            os.kill(pid, signal.SIGCONT)
