"""The task board on its own, carrying work that has nothing to do with worlds."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from redis.exceptions import ResponseError

from lifeservice.jobs import board as boards
from lifeservice.jobs import queues
from lifeservice.jobs.board import BaseResult, BaseRun, StopCheck, Superseded, TaskBoard
from lifeservice.jobs.heartbeats import Heartbeat
from lifeservice.store.connection.server import Server
from tests.support.processes import RedisServer


class Sum(BaseRun, frozen=True):
    """Adds up squares, `width` numbers at a time."""

    first: int = 10
    width: int = 3
    total: int = 0

    @property
    def tasks(self):
        return range(self.first, self.first + self.width)


class Square(BaseResult, frozen=True):
    value: int = 0


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("board"), "--appendonly", "no") as server:
        yield server


@pytest.fixture
def scratch(server):
    server.redis.flushall()
    with Server.at(server.url) as scratch:
        yield scratch


@pytest.fixture
def board(scratch):
    return TaskBoard(scratch, "sum", "uid", 1, Sum, Square)


def alive(*names, jobs=("sum-uid-0",)):
    return [Heartbeat(name, 0, "", "", [], "working", open_jobs=[*jobs]) for name in names]


def after(seconds, board):
    state = board.read()
    return replace(state, now=state.now + seconds)


def held_by_a(board):
    """Worker "a" holds the only task, and the server has been seen to take writes."""
    board.repair(board.replace(None, Sum(width=1), affinity="a"), alive("a"))


def releases(state):
    return [claim.release for claim in state.all_claims()]


def test_racing_workers_count_every_task_once(board):
    def work(name):
        while (state := board.read()).run.first < 100:
            if claimed := board.claim(state, name):
                board.report(*claimed, Square(value=claimed[1] ** 2))
            elif not state.unfinished():
                total = state.run.total + sum(each.value for each in state.results().values())
                board.replace(state.run, Sum(first=state.run.first + 10, width=10, total=total))

    board.replace(None, Sum(first=0, width=10))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, "abcd"))
    assert board.run().total == sum(number**2 for number in range(100))


def test_workers_that_read_the_same_board_claim_different_tasks(board):
    state = board.replace(None, Sum())
    assert [board.claim(state, name)[1] for name in "abc"] == [10, 11, 12]
    assert board.claim(state, "d") is None


def test_a_preferred_task_comes_first_and_can_be_the_only_one_wanted(board):
    state = board.replace(None, Sum())
    assert board.claim(state, "a", [12])[1] == 12
    assert board.claim(state, "b", [12], only_preferred=True) is None
    assert board.claim(state, "b", [12])[1] == 10


def test_affinity_claims_the_first_task_with_the_run(board):
    state = board.replace(None, Sum(), affinity="a")
    assert state.all_claims() == board.read().all_claims()
    assert (state.claims(10)[0].worker, state.free()) == ("a", [11, 12])


def test_the_first_result_stands(board):
    state = board.replace(None, Sum())
    board.report(state, 11, Square(value=1))
    assert board.report(state, 11, Square(value=2)).results() == {11: Square(value=1)}


def test_nothing_is_done_under_an_old_token(board):
    old = board.replace(None, Sum(), affinity="a")
    new = board.replace(old.run, Sum())
    assert not board.is_current(old.run.token)
    assert board.claim(old, "b") is None
    assert board.report(old, 10, Square()) is None
    assert board.release(old, old.claims(10)[0], "late") is None
    assert board.replace(old.run, Sum()) is None
    assert board.replace(None, Sum()) is None
    assert (board.run(), board.read().free()) == (new.run, [10, 11, 12])


def test_a_run_s_other_keys_are_kept_and_dropped_with_it(board, scratch):
    scratch.mset({"kept": 1, "dropped": 1})
    board.replace(None, Sum(), keep=["kept"], drop=["dropped"])
    assert set(scratch.keys()) == {b"kept", board.key.encode()}
    assert all(scratch.ttl(key) > 0 for key in ("kept", board.key))


def test_two_versions_never_meet(board, scratch):
    newer = TaskBoard(scratch, "sum", "uid", 2, Sum, Square)
    run = board.replace(None, Sum()).run
    assert newer.read() is None
    assert newer.replace(None, Sum())
    assert board.is_current(run.token)


@pytest.mark.parametrize("field", ["run", "result:10", "claim:10:0"])
@pytest.mark.parametrize("text", [b'{"renamed": 1}', b"\xff"])
def test_a_board_that_does_not_parse_is_empty_and_can_be_replaced(board, scratch, field, text):
    board.replace(None, Sum())
    scratch.hset(board.key, field, text)
    assert board.read() is None
    assert board.replace(None, Sum(total=7))
    assert board.read().run.total == 7


def test_a_dead_worker_s_task_is_freed_and_counted(board):
    held_by_a(board)
    assert releases(board.repair(after(0, board), [])) == [None]
    state = board.repair(after(3, board), [])
    assert (state.free(), state.deaths()) == ([10], 1)


def test_a_heartbeat_that_is_missing_after_an_outage_is_not_a_death(board, scratch, monkeypatch):
    monkeypatch.setattr(boards, "_CANARY_MILLISECONDS", 50)
    held_by_a(board)
    scratch.config_set("min-replicas-to-write", 1)
    try:
        with pytest.raises(boards.SERVER_ERRORS):
            board.repair(after(5, board), [])
        time.sleep(0.1)
    finally:
        scratch.config_set("min-replicas-to-write", 0)
    state = board.repair(after(5, board), [])
    assert (state.free(), state.deaths()) == ([10], 0)


def test_a_task_that_a_live_worker_dropped_is_freed_and_not_counted(board):
    held_by_a(board)
    assert releases(board.repair(after(60, board), alive("a"))) == [None]
    state = board.repair(after(60, board), alive("a", jobs=[]))
    assert (state.free(), state.deaths()) == ([10], 0)


def test_a_late_task_is_freed_only_for_a_spare_worker(board):
    board.report(board.replace(None, Sum(width=2), affinity="a"), 11, Square(seconds=1))
    assert releases(board.repair(after(1, board), alive("a", "b"))) == [None]
    assert releases(board.repair(after(2, board), alive("a"))) == [None]
    assert releases(board.repair(after(2, board), alive("a", "b"))) == ["late"]


def test_free_tasks_get_a_job_each_up_to_the_number_of_workers(board, scratch):
    state = board.replace(None, Sum())
    for workers, jobs in ((2, 2), (2, 2), (9, 3)):
        board.requeue(state, workers)
        assert queues.length(scratch, queues.SLICES) == jobs


def test_a_stop_check_asks_only_now_and_then_and_outlasts_a_server_s_error(monkeypatch):
    def check():
        raise errors.pop(0)

    errors, check_stop = [ResponseError("BUSY"), Superseded()], StopCheck(check)
    monkeypatch.setattr(boards, "STOP_CHECK_SECONDS", 100)
    for _ in range(3):
        check_stop()
    later = time.monotonic() + 101
    monkeypatch.setattr(time, "monotonic", lambda: later)
    with pytest.raises(Superseded):
        check_stop()
