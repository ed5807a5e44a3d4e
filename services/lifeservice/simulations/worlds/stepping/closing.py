"""From the reports on a round's parts to the run that follows it."""

from functools import reduce
from operator import add
from statistics import fmean, median, median_low

from lifecore.life.cells.digest import PRIME, as_hex
from lifecore.life.cycle import Cycle
from lifecore.life.engines.finite.cycles import CycleSearch
from lifecore.life.engines.finite.speculation import validate_speculation
from lifecore.life.kernel.trace import Trace
from lifecore.world.boards import reseeding_of, rule_of
from lifecore.world.layout import Rows
from lifecore.world.state import World
from lifeservice.simulations.worlds.stepping.parts import counters
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.fields import write_fields
from lifeservice.simulations.worlds.storage.ledger import Ledger, Page
from lifeservice.simulations.worlds.storage.reader import Lost, Reader
from lifeservice.simulations.worlds.storage.run import Done, Ending, Grid, Pace, Ruling, Run
from lifeservice.simulations.worlds.storage.surveying import add_up
from lifeservice.store.stores import Stores

_WORTH_TIMING = 0.01
_RECOVERY = 1.02  # For each round, so that a worker that was slow is tried again in the end.


def close(stores: Stores, uid: str, world: World, page: Page, next_token: str) -> Run:
    """It has a round only if this one ran too far, and must be stepped again for less."""
    run, round, step, reports = page.run, page.run.round, page.run.step, page.reports()
    assert round and step
    if round.task == "save":
        return _saved(stores, uid, world, run, reports)
    read = as_hex(sum(done.source_digest for done in reports) % PRIME)
    if round.task == "slices" and run.grid.is_on_disk and read != run.grid.census.digest:
        raise Lost(run.grid, damaged=True)
    topology, pace = world.definition.topology, _measured(page, reports)
    generation = run.grid.generation + reports[0].generations
    census, bounds = add_up(reports, topology, generation)
    grid = Grid(
        census=census,
        place="scratch",
        token=run.token,
        layout=reports[0].layout or Rows.of(topology.box),
        bounds=bounds,
        tiles=sum(done.has_tiles for done in reports),
        columns=round.columns,
    )
    ruling = round.ruling or Ruling(
        recent=reports[0].recent, patch_due=False, repeat=reports[0].repeat
    )
    if round.task == "slices" and counters(world.definition, round):
        generations, ruling, search = _judge(stores, uid, world, run, grid)
        stands = generations == round.generations and not ruling.patch_due
        if search:
            key = Ledger(stores.scratch, uid).grid_key(run.token if stands else next_token)
            write_fields(stores.scratch, key, [("search", search.to_bytes())])
        reach = pace.reach and 2 * pace.reach if stands else max(generations * 5 // 4, 32)
        pace = pace.but(reach=reach if reach and reach < 1 << 20 else None)
        if not stands:
            again = round.model_copy(update={"generations": generations, "ruling": ruling})
            return run.but(round=again, pace=pace, losses=0)
    keeps_search = round.task == "slices" and round.searching and not ruling.repeat
    searched_from = step.start if keeps_search else None
    grid = grid.model_copy(update={"recent": ruling.recent, "searched_from": searched_from})
    run = run.but(grid=grid, round=None, pace=pace, losses=0)
    if round.task != "whole" and not (world.definition.reseed or step.until_stable):
        run = _past_whole_laps(run)
    return run.but(ending=_ending(run, round.searching, ruling.repeat))


def _ending(run: Run, searched: bool, repeat: Cycle | None) -> Ending | None:
    assert run.step
    arrived = run.grid.generation == run.step.goal and searched == run.step.until_stable
    return Ending(repeat=repeat) if repeat or arrived else None


def _saved(stores: Stores, uid: str, world: World, run: Run, reports: list[Done]) -> Run:
    if all(done.stored_bytes for done in reports) or not (run.grid.layout and run.grid.layout.size):
        size = sum(done.stored_bytes for done in reports)
        moved = {"place": "checkpoint", "token": run.token, "stored_bytes": size}
        saved = run.grid.model_copy(update=moved | {"tiles": 0, "columns": ()})
        Checkpoints(stores.log, uid).add(saved, world.first.generation)
    return run.but(round=None, pace=run.pace.but(unsaved=0))


def _judge(
    stores: Stores, uid: str, world: World, run: Run, result: Grid
) -> tuple[int, Ruling, CycleSearch | None]:
    """How many of the round's generations stand, given reseeding and the search for a cycle."""
    round, definition, search = run.round, world.definition, None
    assert round and run.step
    if round.searching:
        source = Reader(stores, uid, definition, run.grid)
        saved = source.field("search") if run.grid.generation > run.step.start else b""
        search = CycleSearch(rule_of(definition), saved)
    traces = Reader(stores, uid, definition, result).fields(f"trace:{i}" for i in round.parts)
    trace = reduce(
        add, (Trace.from_bytes(bytes(data), counters(definition, round)) for data in traces)
    )
    judged = validate_speculation(trace, reseeding_of(definition, run.grid.recent), search)
    recent = judged.reseeding.recent if judged.reseeding else ()
    ruling = Ruling(recent=recent, patch_due=judged.patch_due, repeat=judged.cycle)
    return judged.generations, ruling, search


def _past_whole_laps(run: Run) -> Run:
    """Skip ahead if the grid is one seen before. Landmarks are placed as in Brent's method."""
    step, census, landmark = run.step, run.grid.census, run.landmark
    assert step
    if landmark is None or landmark.generation >= census.generation:
        return run.but(landmark=census)
    lap = census.generation - landmark.generation
    if (landmark.digest, landmark.population) == (census.digest, census.population):
        generation = step.goal - (step.goal - census.generation) % lap
        later = census.model_copy(update={"generation": generation})
        return run.but(grid=run.grid.model_copy(update={"census": later}))
    return run.but(landmark=census) if lap > landmark.generation - step.start else run


def _measured(page: Page, reports: list[Done]) -> Pace:
    pace, claims = page.run.pace, page.all_claims()
    speeds = {
        each.worker: pace.speeds[each.worker] for each in claims if each.worker in pace.speeds
    }
    for done in reports:
        if done.updates and done.stepping_seconds > _WORTH_TIMING:
            speed = done.updates / done.stepping_seconds
            speeds[done.worker] = fmean([speed, speeds.get(done.worker, speed)])
    if speeds:
        finishers = {done.worker for done in reports}
        for overtaken in {claim.worker for claim in claims} - finishers:
            speeds[overtaken] = speeds.get(overtaken, max(speeds.values())) / 3
        pace = pace.but(speeds=_recovering(pace, median(speeds.values())) | speeds)
    pace = pace.but(unsaved=pace.unsaved + sum(done.stepping_seconds for done in reports))
    if page.run.round and page.run.round.task == "plots":
        return pace.but(stalls=0)
    # Making a soup or unpacking says little about the next round.
    if page.run.grid.place == "scratch" and not page.run.grid.columns:
        pace = pace.but(
            overhead=median_low(done.seconds - done.stepping_seconds for done in reports)
        )
    return pace.but(wary=max(pace.wary - max(done.seconds for done in reports), 0))


def _recovering(pace: Pace, usual: float) -> dict[str, float]:
    """A slow worker that missed a round must not be forgotten, or it is back at full share."""
    hoped = {worker: speed * _RECOVERY for worker, speed in pace.speeds.items()}
    return {worker: speed for worker, speed in hoped.items() if speed < usual}
