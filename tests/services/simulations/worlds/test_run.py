"""A run's states and transitions, with no server."""

import hashlib
import json

import pytest

from lifecore.life.cycle import Cycle
from lifecore.world.facts import GenerationSummary
from lifecore.world.state import Running
from lifeservice.simulations.worlds.stepping import run as runs
from lifeservice.simulations.worlds.stepping.rounds import Save, Slices, TaskResult
from lifeservice.simulations.worlds.stepping.run import (
    Cancelled,
    Ending,
    Overshot,
    Planned,
    RolledBack,
    Run,
    Saved,
    Stalled,
    Started,
    State,
    Stepped,
    TaskFailed,
    Throughput,
    WorkersDied,
    transition,
)
from lifeservice.simulations.worlds.storage.grid import StoredGrid


def grid(generation, cells=None):
    digest = f"{generation if cells is None else cells:016x}"
    summary = GenerationSummary(
        generation=generation, population=1, digest=digest, width=1, height=1
    )
    return StoredGrid(summary=summary, place="scratch")


def stepped(generation, cells=None, **options):
    return Stepped(grid(generation, cells), Throughput(), **options)


def given(*triggers):
    run = Run(grid=grid(0))
    for trigger in triggers:
        run = transition(run, trigger)
    return run


START, PLAN = Started(Running(number=1, start=0, goal=1000), grid(0)), Planned(Slices())
RUNS = {
    State.IDLE: given(),
    State.PLANNING: given(START),
    State.WORKING: given(START, PLAN),
    State.ENDED: given(START, Cancelled()),
    State.SAVING: given(START, Cancelled(), Planned(Save())),
}
TRANSITIONS = [
    (START, dict.fromkeys(State, State.PLANNING)),
    (PLAN, {State.PLANNING: State.WORKING}),
    (Planned(Save()), {State.PLANNING: State.WORKING, State.ENDED: State.SAVING}),
    (stepped(10), {State.WORKING: State.PLANNING}),
    (stepped(1000), {State.WORKING: State.ENDED}),
    (stepped(10, cycle=Cycle(2)), {State.WORKING: State.ENDED}),
    (Overshot(Slices(), Throughput()), {State.WORKING: State.WORKING}),
    (Saved(), {State.WORKING: State.PLANNING, State.SAVING: State.ENDED}),
    (Stalled(), {State.WORKING: State.PLANNING}),
    (WorkersDied(3), {State.WORKING: State.PLANNING}),
    (WorkersDied(9), {State.WORKING: State.ENDED}),
    (RolledBack(grid(0)), dict.fromkeys([State.PLANNING, State.WORKING], State.PLANNING)),
    (Cancelled(), dict.fromkeys([State.PLANNING, State.WORKING], State.ENDED)),
    (TaskFailed("!"), dict.fromkeys([State.PLANNING, State.WORKING, State.SAVING], State.ENDED)),
]


@pytest.mark.parametrize(("trigger", "allowed"), TRANSITIONS)
def test_a_trigger_moves_a_run_as_listed_and_in_no_other_state(trigger, allowed):
    for state, run in RUNS.items():
        assert run.state is state
        if state in allowed:
            assert transition(run, trigger).state is allowed[state]
        else:
            with pytest.raises(ValueError, match="no transition"):
                transition(run, trigger)


def test_deaths_add_up_to_a_failure_unless_a_round_finishes_between():
    six_deaths = (START, PLAN, WorkersDied(3), PLAN, WorkersDied(3), PLAN)
    assert "died 9 times" in given(*six_deaths, WorkersDied(3)).ending.failure
    assert given(*six_deaths, stepped(10), PLAN, WorkersDied(3)).ending is None


def test_a_last_checkpoint_that_fails_leaves_the_ending_as_it_was():
    assert transition(RUNS[State.SAVING], TaskFailed("!")).ending == Ending()


def test_each_stall_in_a_row_doubles_the_back_off():
    waits = [given(START, *[PLAN, Stalled()] * n).throughput.backoff_seconds for n in (1, 2, 3)]
    assert waits == [10, 20, 40]


@pytest.mark.parametrize(("may_skip", "reached"), [(True, 990), (False, 60)])
def test_whole_periods_are_skipped_once_a_grid_comes_again(may_skip, reached):
    rounds = (stepped(at, cells=7, may_skip=may_skip) for at in (30, 60))
    assert given(START, PLAN, next(rounds), PLAN, next(rounds)).grid.generation == reached


def test_a_search_that_has_only_regained_its_start_is_not_over():
    start = Started(Running(number=2, start=10, goal=10, until_stable=True), grid(0))
    assert given(start, PLAN, stepped(10)).state is State.PLANNING
    assert given(start, Planned(Slices(searching=True)), stepped(10)).state is State.ENDED


def test_the_version_rises_with_any_change_to_the_stored_fields():
    fields = {
        name: sorted(model.get("properties", ()))
        for schema in (Run.model_json_schema(), TaskResult.model_json_schema())
        for name, model in (schema["$defs"] | {schema["title"]: schema}).items()
    }
    digest = hashlib.sha256(json.dumps(sorted(fields.values())).encode()).hexdigest()[:12]
    assert (runs.VERSION, digest) == (3, "d4e4fe68d2af")
