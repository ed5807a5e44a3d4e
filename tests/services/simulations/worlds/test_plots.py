"""Rounds of plots give what slices give, and fall back on slices when a worker fails them."""

import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from redis.client import Pipeline

from lifecore.life.cells.geometry import Box, Viewport
from lifeservice.simulations.worlds.creation import create_request
from lifeservice.simulations.worlds.queries.history import History
from lifeservice.simulations.worlds.queries.watching import Watcher
from lifeservice.simulations.worlds.requests import step_request
from lifeservice.simulations.worlds.stepping import closing, division, planning, trading
from lifeservice.simulations.worlds.storage import blocks
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.ledger import Ledger
from lifeservice.simulations.worlds.storage.reader import Reader
from lifeservice.simulations.worlds.storage.run import Pace
from tests.services.simulations.worlds.crew import Died, agrees, engine_at, plan

SIZE = {"size": "256x96"}


@pytest.fixture
def crew(crew, monkeypatch):
    """Four workers, who take to plots at once: two by two, with three legs of 8 in a round."""
    plots_instead = planning.plots_instead

    def cut_short(slices, run, *others):
        round = plots_instead(slices, run.but(pace=run.pace.but(speeds={"a": 1e9})), *others)
        return round and round.model_copy(update={"generations": min(round.generations, 24)})

    monkeypatch.setattr(planning, "plots_instead", cut_short)
    monkeypatch.setattr(planning, "_generations", lambda *_: 10)
    monkeypatch.setattr(planning, "_PLOTS_GAIN", 0)
    monkeypatch.setattr(
        division, "seconds", lambda _, plots, __: 1 / len(plots.parts) / squareness(plots)
    )
    for name, value in {"LEG": 8, "_NARROWEST": 64, "_LOWEST": 4, "_FEWEST_PLOTS": 2}.items():
        monkeypatch.setattr(division, name, value)
    monkeypatch.setattr(planning, "ROUND_SECONDS", 100)
    monkeypatch.setattr(trading, "_LOOK_SECONDS", 0.001)
    monkeypatch.setattr(trading, "_ASK_SECONDS", 0)
    crew.stores.scratch.config_set("hz", 500)  # A wait for mail ends no sooner than its next tick.
    crew.names = list("abcd")
    return crew


def squareness(plots):
    return min(len(plots.cuts), len(plots.columns))


def task(crew):
    run = crew.ledger.run()
    return run.round and run.round.task


def into_plots(crew):
    """Until one round has stood, and every worker is in the middle of a plot."""
    crew.reach(24)
    crew.run_until(lambda: task(crew) == "plots" and len(crew.paused) == len(crew.names))


@settings(max_examples=15)
@given(
    width=st.integers(64, 400) | st.sampled_from([128, 256]),
    height=st.integers(40, 120),
    topology=st.sampled_from(["bounded", "torus"]),
    steps=st.lists(st.tuples(st.integers(11, 70), st.integers(2, 6)), min_size=1, max_size=2),
)
def test_any_plots_equal_one_engine(crew, width, height, topology, steps):
    engine = engine_at(crew.create(plan(size=f"{width}x{height}", topology=topology)))
    for generations, workers in steps:
        crew.names = list("abcdef"[:workers])
        engine.advance(generations)
        assert agrees(crew.step(generations), engine)
        assert crew.ledger.run().grid.columns
    assert crew.client.verify("w") is None
    crew.client.delete("w")


def test_a_worker_that_keeps_its_plot_reads_no_cells(crew, monkeypatch):
    world = crew.create(plan(**SIZE))
    id = crew.start(200)
    crew.reach(30)
    assert (len(crew.ledger.run().round.cuts), len(crew.ledger.run().round.columns)) == (3, 3)
    with monkeypatch.context() as patch:
        patch.delattr(Reader, "_fetch")
        assert agrees(crew.finish(id), engine_at(world, 200))


def test_a_change_to_a_border_that_is_posted_twice_is_made_once(crew, monkeypatch):
    world, push = crew.create(plan(**SIZE)), Pipeline.rpush

    def push_letters_twice(pipe, key, *values):
        return push(pipe, key, *(values * 2 if ":mail:" in key else values))

    monkeypatch.setattr(Pipeline, "rpush", push_letters_twice)
    assert agrees(crew.step(400), engine_at(world, 400))
    assert crew.ledger.run().grid.columns


def test_a_worker_added_during_a_step_gets_a_plot(crew):
    world = crew.create(plan(**SIZE))
    id = crew.start(150)
    into_plots(crew)
    crew.names += ["e", "f"]
    crew.run_until(lambda: len(crew.ledger.run().round.parts) == 6)
    assert task(crew) == "plots"
    assert agrees(crew.finish(id), engine_at(world, 150))


@pytest.mark.parametrize("kind", ["plots", "slices"])
def test_a_slow_worker_that_misses_a_round_regains_trust_by_degrees(crew, monkeypatch, kind):
    if kind == "slices":
        monkeypatch.setattr(planning, "plots_instead", lambda *_: None)
    crew.create(plan(**SIZE))
    crew.start(10**6)
    speeds = dict.fromkeys(crew.names, 1e9) | {"slow": 1e7, "nearly": 0.99e9}
    with monkeypatch.context() as patch:
        patch.setattr(closing, "_measured", lambda *_: Pace(speeds=speeds))
        crew.reach(24)
    monkeypatch.setattr(closing, "_WORTH_TIMING", 1000)
    crew.reach(48)
    run = crew.ledger.run()
    assert task(crew) == kind
    assert 1e7 < run.pace.speeds["slow"] < 1.1e7
    assert "nearly" not in run.pace.speeds


def test_what_plots_wrote_can_be_watched_saved_and_sliced(crew, always_saving):
    engine = engine_at(crew.create(plan(**SIZE)), 34)
    crew.step(34)
    cells, watcher = engine.board().cells, Watcher(crew.stores, crew.head)
    for view in (Viewport(-70, -9, 90, 20), Viewport(-128, -48, 4, 2, 64)):
        assert (watcher.frame(view).density_map == cells.density_map(view)).all()

    crew.run_until(lambda: not task(crew))
    assert crew.ledger.run().grid.columns
    assert Checkpoints(crew.stores.log, crew.head.uid).all()[-1].generation == 34
    assert crew.client.verify("w") is None
    engine.advance(5)
    assert agrees(crew.step(5, until_stable=True), engine)


def test_a_near_view_fetches_only_the_blocks_it_touches(crew, monkeypatch):
    crew.create(plan(**SIZE))
    crew.step(34)
    fetched, fetch = [], Reader._fetch
    monkeypatch.setattr(Reader, "_fetch", lambda r, names: fetched.extend(names) or fetch(r, names))
    History(crew.stores, crew.head).from_nearest(34, lambda each: each.crop(Box(5, -48, 9, 4)))
    assert fetched == ["0.1", "1.1"]


def test_a_dead_worker_costs_the_round_and_slices_go_on(crew):
    world = crew.create(plan(**SIZE))
    id = crew.start(100)
    into_plots(crew)
    crew.replace("b")
    crew.poll()
    assert crew.ledger.run().round is None
    crew.run_until(lambda: task(crew))
    assert (task(crew), crew.ledger.run().grid.generation) == ("slices", 24)
    assert agrees(crew.finish(id), engine_at(world, 100))


def test_the_neighbours_of_a_frozen_worker_give_up_and_it_does_no_harm_on_waking(crew, monkeypatch):
    monkeypatch.setattr(trading, "PATIENCE_SECONDS", 0.02)
    world = crew.create(plan(**SIZE))
    id = crew.start(100)
    into_plots(crew)
    frozen = crew.paused.pop("b")
    crew.names.remove("b")
    crew.run_until(lambda: crew.ledger.run().pace.stalls)
    crew.reach(30)
    list(frozen)
    assert agrees(crew.finish(id), engine_at(world, 100))
    mail = crew.stores.scratch.keys("lifectl:world:*:mail:*")
    assert mail and all(crew.stores.scratch.ttl(key) > 0 for key in mail)


def test_each_stall_puts_plots_off_for_longer_and_a_round_that_stands_forgives(crew):
    crew.create(plan(**SIZE))
    crew.start(10**6)
    into_plots(crew)
    run = crew.ledger.run()
    assert run.after_stall().after_stall().pace.wary == 2 * run.after_stall().pace.wary
    wary = run.after_stall()
    crew.ledger.swap(run, wary.but(pace=wary.pace.but(wary=1e-9)))
    crew.reach(35)
    assert crew.ledger.run().grid.columns
    assert (crew.ledger.run().grid.generation, crew.ledger.run().pace.stalls) == (24 + 10 + 24, 0)


def test_a_cancel_frees_every_worker(crew):
    world = crew.create(plan(**SIZE))
    crew.start(10**6)
    into_plots(crew)
    assert agrees(crew.cancel(), engine_at(world, 24))
    for name in crew.names:
        crew.turn(name)
    assert not crew.paused


@pytest.mark.parametrize("why", ["reseeds", "seeks a period", "has company"])
def test_a_world_keeps_to_slices_if_it(crew, why):
    crew.create(plan(reseed=why == "reseeds", **SIZE))
    if why == "has company":
        crew.client.store(create_request(crew.stores, "other", plan(**SIZE), None))
        crew.client.store(step_request("other", 10**6))
    tasks = set()
    crew.finish(crew.start(50, why == "seeks a period"), lambda: tasks.add(task(crew)))
    assert tasks - {None} == {"slices"}


@pytest.mark.parametrize("seed", range(3))
def test_random_faults_change_nothing(crew, monkeypatch, seed):
    monkeypatch.setattr(trading, "PATIENCE_SECONDS", 0.01)
    monkeypatch.setattr("lifeservice.simulations.worlds.storage.run._WARY_SECONDS", 1e-9)
    chance, world = random.Random(seed), crew.create(plan(topology="torus", **SIZE))
    scratch, tasks = crew.stores.scratch, set()

    def die(*_):
        raise Died

    def kill():
        name = chance.choice(crew.names)
        with monkeypatch.context() as patch, suppress(Died):
            patch.setattr(*chance.choice([(Ledger, "report"), (blocks, "cut")]), die)
            crew.turn(name)
        crew.replace(name)

    def repeat_letters():
        for key in scratch.keys("*:mail:*"):
            scratch.rpush(key, scratch.lindex(key, 0))

    faults = [
        kill,
        repeat_letters,
        lambda: [scratch.delete(key) for key in sorted(scratch.keys("*:mail:*"))[:1]],
        lambda: scratch.delete("lifectl:rq:queue:slices"),
        crew.lose_scratch,
    ]
    chosen = iter(chance.choice(faults + [int] * 60) for _ in range(300))

    def fault():
        next(chosen, int)()
        crew.poll()
        tasks.add(task(crew) if crew.ledger.run() else None)

    assert agrees(crew.finish(crew.start(150), fault), engine_at(world, 150))
    assert "plots" in tasks
