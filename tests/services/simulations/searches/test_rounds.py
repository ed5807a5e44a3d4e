"""A run's rounds and its manager, on a real server, with the test in place of the step workers."""

from itertools import pairwise

import pytest

from lifecore.search.state import Running
from lifecore.search.tally import Tally
from lifeservice import Client, Command, Failed
from lifeservice.runtime.command_handler import handle_commands
from lifeservice.simulations.searches.rounds import Batch, SearchBoard, following, plan
from tests.support.processes import RedisServer


@pytest.mark.parametrize("workers", [1, 2, 64])
@pytest.mark.parametrize("rate", [0, 0.01, 8000])
def test_a_rounds_batches_shrink_and_cover_it(rate, workers):
    round = plan(Running(number=1, start=0, goal=10**9), 77, rate, workers)
    sizes = [b - a for a, b in pairwise(round.cuts)]
    assert (round.cuts[0], sizes) == (77, sorted(sizes, reverse=True))
    assert min(sizes) > 0
    assert workers <= len(sizes) <= 16 * workers


class Run:
    """A run of 1,000 soups, each of which holds one block."""

    def __init__(self, client):
        self.client = client
        client.store(Command("s", "new", kind="search"))
        self.id = client.store(Command("s", "run", {"soups": 1000}, "search"))
        self.uid = client.entity("s").uid
        self.board = SearchBoard(client.stores.scratch, self.uid)
        self.poll()

    def poll(self):
        handle_commands(self.client.stores, self.uid)
        return self.client.show("s").state

    def do(self, tasks=None):
        state = self.board.read()
        for task in state.run.tasks if tasks is None else tasks:
            soups = state.run.soups(task)
            found = {"objects": {"xs4_33": len(soups)}, "samples": {"xs4_33": soups[:3]}}
            tally = Tally(first=soups.start, stop=soups.stop, **found)
            state = self.board.report(
                state, task, Batch(tally=tally, working_seconds=len(soups) / 50)
            )
        return state

    def finish_round(self, counted=0):
        state = self.do()
        return self.board.replace(state.run, following(state, counted, 1)).run


@pytest.fixture
def run(tmp_path):
    with (
        RedisServer(tmp_path, "--appendfsync", "no") as server,
        Client(server.url, notify=id) as client,
    ):
        yield Run(client)


def test_rounds_that_finish_before_the_log_hears_of_them_are_each_counted_once(run):
    run.finish_round()
    assert run.poll()["soups"] == 32
    run.finish_round(counted=0)  # Its worker read the log before that commit.
    reached = run.finish_round(counted=32).cuts[0]
    for _ in range(2):
        assert run.poll()["objects"] == {"xs4_33": reached}


def test_a_board_that_is_ahead_of_the_log_is_started_again(run):
    run.finish_round()
    run.finish_round(counted=32)  # A failover has lost the tally that this worker saw.
    assert run.poll()["soups"] == 0
    assert run.board.run().cuts[0] == 0


def test_a_cancel_keeps_the_batches_before_the_first_gap(run):
    kept = run.do([0, 1, 3]).run.cuts[2]
    run.client.store(Command("s", "cancel"))
    state = run.poll()
    assert (state["objects"], state["running"], run.board.run()) == ({"xs4_33": kept}, False, None)


def test_soups_that_kill_every_worker_fail_the_run_and_keep_the_rest(run):
    state = run.do([0])
    for _ in range(9):
        state, task = run.board.claim(state, "doomed", [1])
        state = run.board.release(state, state.claims(task)[-1], "died")
    assert run.poll()["soups"] == state.run.cuts[1]
    with pytest.raises(Failed, match="died 9 times"):
        run.client.outcome(run.id)
