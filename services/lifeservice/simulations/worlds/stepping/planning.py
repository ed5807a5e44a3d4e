"""Choosing a run's next round, and the sizes of its tasks. This is arithmetic, and touches nothing.

A slice of h rows that goes k generations also steps k rows of halo, on average, and each round has
a fixed cost. So the waste is k/h + C/k, where C is that cost in generations: least at k = √(Ch).
Under a rule of range r, h counts in units of r rows. `block_planning` may then do better still.
"""

from collections.abc import Sequence
from itertools import accumulate
from math import sqrt
from statistics import median

from lifecore.life.cells.geometry import Box, Topology
from lifecore.life.rules.rule import Rule
from lifecore.world.layout import CHUNK_BYTES, chunk_count
from lifecore.world.state import World
from lifeservice.simulations.worlds.stepping.geometry import Geometry
from lifeservice.simulations.worlds.stepping.rounds import Round, Save, Slices, Whole
from lifeservice.simulations.worlds.stepping.run import Run, Throughput
from lifeservice.simulations.worlds.storage.grid import held_box, is_search

ROUND_SECONDS = 1.5
SLICE_BYTES = 32 << 20
"""The most that a worker is given at once, unless the grid is too wide to be cut finer."""
WORK_PER_SAVING = 50
"""A long step runs this many times as long as a checkpoint takes, before it makes the next."""

_FEWEST_CELLS, _FEWEST_ROWS = 1 << 21, 512  # A smaller slice costs more to ship than to step.
_FEWEST_HALOS = 4  # A slice is at least this many times as high as one generation's halo.
_SLOWEST_SHARE = 1 / 8
_TRANSFER_SPEED = 400e6  # Bytes a second, until some have been timed.
HANDOVER_SECONDS = 0.005  # From the end of one round's last job to the start of the next.
CALLING_SECONDS = 0.001  # More, for each job that must be queued.
_SAVING_SPEED = 80e6  # Bytes a second, compressed and on disk.
_LOG_SPEED = 400e6  # The same, for the log server, which every worker's share goes through.
_FRAME_SECONDS = 1 / 30
_PLANE_GAIN = 1.15  # One engine may yet find that HashLife suits the plane, so it wins a near tie.
_PLANE_GROWTH = 4  # A plane that outgrows this many times its area in one step goes to one engine.


def is_large(topology: Topology, planes: int = 1) -> bool:
    """Whether a finite grid can be sliced, and is worth it. A twisted one is stepped whole."""
    is_plain = topology.finite and not topology.twisted
    return is_plain and _most_slices(Geometry(topology.box, planes=planes)) > 1


def shared_geometry(run: Run, world: World, rule: Rule, most_bytes: int) -> Geometry | None:
    """Return what several workers could divide in the run's next round, if anything.

    On the plane that is the box of the live cells, while they fill much of it and take at most
    `most_bytes`. Only one engine can tell that a pattern suits HashLife, so one has the first
    round, unless the world began as a soup.
    """
    topology, grid, step = world.definition.topology, run.grid, run.step
    assert step
    if step.until_settled:
        return None
    if is_large(topology, rule.planes):
        geometry = Geometry(topology.box, topology.wraps, rule.planes, rule.range)
        return geometry if _most_slices(geometry) > 1 else None
    box = held_box(grid, world.definition)
    is_soup = world.definition.origin.type == "soup" and not step.epoch
    is_chaotic = box.area and (is_soup or grid.generation > step.start)
    if topology.name != "plane" or step.until_stable or not is_chaotic:
        return None
    box = grid.bounds or box
    geometry = Geometry(box, False, rule.planes, rule.range)
    has_exploded = box.area > _PLANE_GROWTH * world.now.width * world.now.height
    fits = geometry.layout.size <= most_bytes and not has_exploded
    return geometry if fits and _most_slices(geometry) > 1 else None


def next_round(
    run: Run, topology: Topology, shared: Geometry | None, workers: Sequence[str], watched: bool
) -> Round:
    """Return a checkpoint if one is due, or else slices, or the whole world for one worker."""
    step, generation = run.step, run.grid.generation
    assert step
    if run.grid.is_replayed:
        return Whole()  # One worker replays the edits, and leaves their cells for the others.
    if _needs_saving(run, workers, least_seconds=3, times_cost=WORK_PER_SAVING):
        return _save(run, shared, workers)
    searching = is_search(step) and generation >= step.start
    left = (step.start if is_search(step) and not searching else step.goal) - generation
    # After deaths, rounds shrink until chance can hardly hit one: only a deadly job still dies.
    seconds = ROUND_SECONDS / 4**run.deaths
    if shared and not topology.finite:
        if slices := _slices_of_plane(shared, workers, run.throughput, left, seconds):
            return slices
    elif shared:
        cuts, owners = _slices(shared, workers, run.throughput)
        # An engine keeps its search to itself, so a search that may be shared is always sliced.
        if len(cuts) > 2 or searching:
            most = _generations(run.throughput, shared, len(cuts) - 1, workers, seconds)
            generations = round_length(left, most)
            return Slices(generations=generations, cuts=cuts, workers=owners, searching=searching)
    if watched:
        seconds = min(
            seconds, max(_FRAME_SECONDS, 20 * (run.throughput.overhead + HANDOVER_SECONDS))
        )
    return Whole(generations=left, seconds=seconds, searching=searching)


def _slices_of_plane(
    live: Geometry, workers: Sequence[str], throughput: Throughput, left: int, seconds: float
) -> Slices | None:
    """Return slices of a box that holds all that the cells can reach, if they beat one engine.

    As a soup calms down its tiles sleep, and then halos and copying outweigh the stepping.
    """
    if len(workers) == 1:
        return None
    count = len(_slices(live, workers, throughput)[0]) - 1
    generations = round_length(left, _generations(throughput, live, count, workers, seconds))
    speeds, halo = speeds_of(throughput, workers[:count]), generations * live.range
    alone = live.box.area * generations / max(speeds)
    together = (live.box.area + 2 * (count - 1) * halo * live.box.width) * generations / sum(speeds)
    # One engine would keep its tiles from round to round, but would write the whole grid alone.
    writing = throughput.overhead * count
    alone += writing * (1 if generations == left else alone / seconds)
    if _PLANE_GAIN * (together + writing / len(speeds)) > alone:
        return None
    reach = live.box.grown(halo)
    # Whole words, so that the next round need not shift them.
    box = Box(reach.left // 64 * 64, reach.top, reach.width + reach.left % 64, reach.height)
    if _most_slices(grown := live._replace(box=box)) < 2:
        return None
    cuts, owners = _slices(grown, workers, throughput)
    return Slices(generations=generations, cuts=cuts, workers=owners, box=box)


def final_save(run: Run, shared: Geometry | None, workers: Sequence[str]) -> Save | None:
    """Return a checkpoint for after the step, if it pays. The next step does not wait for it."""
    worth_it = _needs_saving(run, workers, least_seconds=1, times_cost=4)
    return _save(run, shared, workers) if worth_it else None


def _save(run: Run, shared: Geometry | None, workers: Sequence[str]) -> Save:
    layout = run.grid.layout
    assert layout
    if not (shared and layout == shared.layout):
        return Save(cuts=(0, chunk_count(layout)))
    cuts, owners = _slices(shared, workers, run.throughput)
    return Save(cuts=cuts, workers=owners)


def round_length(left: int, most: int) -> int:
    """Return the next round's generations. A small remainder is not worth a round of its own."""
    return left if left <= 1.25 * most else most


def _needs_saving(
    run: Run, workers: Sequence[str], least_seconds: float, times_cost: float
) -> bool:
    if run.grid.place != "scratch" or run.grid.layout is None or run.grid.edits:
        return False
    cost = run.grid.layout.size * (1 / _SAVING_SPEED + (len(workers) - 1) / _LOG_SPEED)
    return run.throughput.unsaved_seconds >= max(least_seconds, times_cost * cost)


def _most_slices(geometry: Geometry) -> int:
    layout = geometry.layout
    if layout.row_bytes > CHUNK_BYTES:
        return 1
    fewest_rows = max(_FEWEST_ROWS, _FEWEST_HALOS * geometry.range)
    by_size = min(geometry.box.area // _FEWEST_CELLS, geometry.box.height // fewest_rows)
    return min(by_size, chunk_count(layout))


def _slices(
    geometry: Geometry, workers: Sequence[str], throughput: Throughput
) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """Return cuts and owners: a slice for each worker by its speed, or waves of equal ones."""
    layout = geometry.layout
    waves = -(-layout.size // (SLICE_BYTES * len(workers)))
    count, chunks = min(waves * len(workers), _most_slices(geometry)), chunk_count(layout)
    owners = tuple(workers) if count == len(workers) else ()
    speeds = speeds_of(throughput, owners) or [1.0] * count
    shares = [max(speed / max(speeds), _SLOWEST_SHARE) for speed in speeds]
    return in_proportion(chunks, shares), owners


def speeds_of(throughput: Throughput, workers: Sequence[str]) -> list[float]:
    usual = median(throughput.speeds.values())
    return [throughput.speeds.get(worker, usual) for worker in workers]


def _generations(
    throughput: Throughput, geometry: Geometry, slices: int, workers: Sequence[str], seconds: float
) -> int:
    """Return how far a round of that many slices should go."""
    rows, speeds = geometry.box.height / slices, speeds_of(throughput, workers)
    one_generation = rows * geometry.box.width * len(speeds) / sum(speeds)
    overhead = throughput.overhead or geometry.layout.size / slices / _TRANSFER_SPEED
    cost = (overhead + HANDOVER_SECONDS + CALLING_SECONDS * len(workers)) / one_generation
    seams, height = slices if geometry.wraps else slices - 1, geometry.box.height / geometry.range
    thriftiest = min(sqrt(cost * height / seams), height / slices) if seams else float("inf")
    # A grid that needs many waves would otherwise spend its short rounds on transfer alone.
    waves, in_time = -(-slices // len(workers)), seconds / one_generation
    most = min(
        thriftiest, in_time, max(in_time / waves, 20 * cost), throughput.lookahead or in_time
    )
    return max(int(most) // 64 * 64 or int(most), 1)


def in_proportion(count: int, shares: Sequence[float]) -> tuple[int, ...]:
    """Return where to cut that many things, so that every share has at least one."""
    cuts = [0]
    for index, reached in enumerate(accumulate(shares), 1):
        cut = round(count * reached / sum(shares))
        cuts.append(min(max(cut, cuts[-1] + 1), count - len(shares) + index))
    return tuple(cuts)
