"""Cutting a step into rounds and a round into slices. This is arithmetic, and touches nothing.

A slice of h rows that goes k generations also steps k rows of halo, on average, and each round has
a fixed cost. So the waste is k/h + C/k, where C is that cost in generations: least at k = √(Ch).
Many workers make h small and C large, and then plots that trade only their borders do better.
"""

from collections.abc import Sequence
from math import sqrt
from statistics import median

from lifecore.life.cells.geometry import Topology
from lifecore.world.facts import Definition
from lifecore.world.layout import CHUNK_BYTES, Rows, chunk_count
from lifeservice.simulations.worlds.stepping import division
from lifeservice.simulations.worlds.storage.run import Pace, Round, Run

ROUND_SECONDS = 1.5
SLICE_BYTES = 32 << 20
"""The most that a worker is given at once, unless the grid is too wide to be cut finer."""
WORK_PER_SAVING = 50
"""A long step runs this many times as long as a checkpoint takes, before it makes the next."""

_FEWEST_CELLS, _FEWEST_ROWS = 1 << 21, 512  # A smaller slice costs more to ship than to step.
_SLOWEST_SHARE = 1 / 8
_TRANSFER_SPEED = 400e6  # Bytes a second, until some have been timed.
_HANDOVER_SECONDS = 0.005  # From the end of one round's last job to the start of the next.
_CALLING_SECONDS = 0.001  # More, for each job that must be queued.
_SAVING_SPEED = 80e6  # Bytes a second, compressed and on disk.
_LOG_SPEED = 400e6  # The same, for the log server, which every worker's share goes through.
_FRAME_SECONDS = 1 / 30
_PLOTS_GAIN = 1.1  # Slices cope better with a slow or lost worker, so they win a near tie.


def is_large(topology: Topology) -> bool:
    """Whether the grid is worth slicing."""
    return topology.finite and _most_slices(topology) > 1


def next_round(run: Run, topology: Topology, workers: Sequence[str], watched: bool) -> Round:
    step, generation = run.step, run.grid.generation
    assert step
    if _needs_saving(run, workers, least_seconds=3, times_cost=WORK_PER_SAVING):
        return saving_round(run, topology, workers)
    searching = step.until_stable and generation >= step.start
    left = (step.start if step.until_stable and not searching else step.goal) - generation
    # After losses, rounds shrink until chance can hardly hit one: only a deadly job still dies.
    seconds = ROUND_SECONDS / 4**run.losses
    if is_large(topology):
        cuts, owners = _slices(topology, workers, run.pace)
        # An engine keeps its search to itself, so a search that may be shared is always sliced.
        if len(cuts) > 2 or searching:
            most = _generations(run.pace, topology, len(cuts) - 1, workers, seconds)
            generations = _next_stretch(left, most)
            return Round(
                task="slices",
                generations=generations,
                cuts=cuts,
                workers=owners,
                searching=searching,
            )
    if watched:
        seconds = min(seconds, max(_FRAME_SECONDS, 20 * (run.pace.overhead + _HANDOVER_SECONDS)))
    return Round(task="whole", generations=left, seconds=seconds, searching=searching)


def plots_instead(
    slices: Round, run: Run, definition: Definition, workers: Sequence[str], last: Round | None
) -> Round | None:
    """A round of plots, if that would end the step sooner."""
    pace, step, topology = run.pace, run.step, definition.topology
    assert step
    must_count = step.until_stable or definition.reseed  # Plots keep no trace.
    is_calm = run.grid.place == "scratch" and not (pace.wary or run.losses)
    if slices.task != "slices" or must_count or not is_calm:
        return None
    speeds = dict(zip(workers, _speeds(pace, workers), strict=True))
    if (plots := division.divide(topology, speeds, last)) is None:
        return None
    left, each = step.goal - run.grid.generation, division.seconds(topology, plots, speeds)
    writing = Rows.of(topology.box).size / division.SERVER_SPEED
    # Until the grid is cut into columns, every plot reads whole rows.
    setting_up = 0 if run.grid.columns else writing * len(plots.columns)
    saved = _sliced_seconds(slices, pace, topology, workers) - _PLOTS_GAIN * each
    if saved <= 0 or left < setting_up / saved:
        return None
    seconds = min(max(ROUND_SECONDS, 20 * writing), 3 * ROUND_SECONDS)
    most = max(round(seconds / each / plots.leg), 1) * plots.leg
    return plots.model_copy(update={"generations": _next_stretch(left, most)})


def resting_round(run: Run, topology: Topology, workers: Sequence[str]) -> Round | None:
    """What to do once the step has been answered. The next step does not wait for it."""
    worth_it = _needs_saving(run, workers, least_seconds=1, times_cost=4)
    return saving_round(run, topology, workers) if worth_it else None


def saving_round(run: Run, topology: Topology, workers: Sequence[str]) -> Round:
    assert run.grid.layout
    if not is_large(topology):
        return Round(task="save", cuts=(0, chunk_count(run.grid.layout)))
    cuts, owners = _slices(topology, workers, run.pace)
    return Round(task="save", cuts=cuts, workers=owners)


def _next_stretch(left: int, most: int) -> int:
    """A small remainder is not worth a round of its own."""
    return left if left <= 1.25 * most else most


def _needs_saving(
    run: Run, workers: Sequence[str], least_seconds: float, times_cost: float
) -> bool:
    if run.grid.place != "scratch" or run.grid.layout is None:
        return False
    cost = run.grid.layout.size * (1 / _SAVING_SPEED + (len(workers) - 1) / _LOG_SPEED)
    return run.pace.unsaved >= max(least_seconds, times_cost * cost)


def _most_slices(topology: Topology) -> int:
    layout = Rows.of(topology.box)
    if layout.row_bytes > CHUNK_BYTES:
        return 1
    by_size = min(topology.box.area // _FEWEST_CELLS, topology.height // _FEWEST_ROWS)
    return min(by_size, chunk_count(layout))


def _slices(
    topology: Topology, workers: Sequence[str], pace: Pace
) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """One slice for each worker, in proportion to its speed, or else waves of equal ones."""
    layout = Rows.of(topology.box)
    waves = -(-layout.size // (SLICE_BYTES * len(workers)))
    count, chunks = min(waves * len(workers), _most_slices(topology)), chunk_count(layout)
    owners = tuple(workers) if count == len(workers) else ()
    speeds = _speeds(pace, owners) or [1.0] * count
    shares = [max(speed / max(speeds), _SLOWEST_SHARE) for speed in speeds]
    return division.in_proportion(chunks, shares), owners


def _speeds(pace: Pace, workers: Sequence[str]) -> list[float]:
    usual = median(pace.speeds.values())
    return [pace.speeds.get(worker, usual) for worker in workers]


def _sliced_seconds(slices: Round, pace: Pace, topology: Topology, workers: Sequence[str]) -> float:
    """About how long a generation of that round takes."""
    count, generations = len(slices.parts), slices.generations
    halos = (count - 1 + topology.wraps) * generations
    stepping = (topology.height + halos) * topology.width / sum(_speeds(pace, workers[:count]))
    writing = Rows.of(topology.box).size / division.SERVER_SPEED
    overhead = max(pace.overhead * count / len(workers), writing)
    return stepping + (overhead + _HANDOVER_SECONDS + _CALLING_SECONDS * count) / generations


def _generations(
    pace: Pace, topology: Topology, slices: int, workers: Sequence[str], seconds: float
) -> int:
    rows, speeds = topology.height / slices, _speeds(pace, workers)
    one_generation = rows * topology.width * len(speeds) / sum(speeds)
    overhead = pace.overhead or rows * topology.width / 8 / _TRANSFER_SPEED
    cost = (overhead + _HANDOVER_SECONDS + _CALLING_SECONDS * len(workers)) / one_generation
    seams = slices if topology.wraps else slices - 1
    thriftiest = min(sqrt(cost * topology.height / seams), rows) if seams else float("inf")
    # A grid that needs many waves would otherwise spend its short rounds on transfer alone.
    waves, in_time = -(-slices // len(workers)), seconds / one_generation
    most = min(thriftiest, in_time, max(in_time / waves, 20 * cost), pace.reach or in_time)
    return max(int(most) // 64 * 64 or int(most), 1)
