"""Choosing a run's next round, and the sizes of its tasks. This is arithmetic, and touches nothing.

A slice of h rows that goes k generations also steps k rows of halo, on average, and each round has
a fixed cost. So the waste is k/h + C/k, where C is that cost in generations: least at k = √(Ch).
Many workers make h small and C large, and then blocks that exchange only their halos do better.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from math import sqrt
from statistics import median

from lifecore.life.cells.geometry import Topology
from lifecore.life.kernel.strips import STRIP_WORDS, padded
from lifecore.world.facts import Definition
from lifecore.world.layout import CHUNK_BYTES, Rows, chunk_count
from lifeservice.simulations.worlds.stepping.rounds import Blocks, Round, Save, Slices, Whole
from lifeservice.simulations.worlds.stepping.run import Run, Throughput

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
_BLOCKS_GAIN = 1.1  # Slices cope better with a slow or lost worker, so they win a near tie.

EXCHANGE_INTERVAL = 256
"""Generations between halo exchanges. The kernel's rows come in 512 cells: two such halos."""
SERVER_SPEED = 2e9
"""Bytes of cells a second that one Redis takes in, or passes on compressed."""

_FEWEST_BLOCKS = 4  # Fewer workers gain too little to risk a round on every one of them.
_NARROWEST, _LOWEST = 4096, 512
_BLOCK_BYTES = 64 << 20  # A block has two buffers, where a slice has four.
_PACKING_SPEED = 200e6  # Bytes a second that a worker compresses and its neighbour expands.
_EXCHANGE_SECONDS = 0.002
_SEVERAL_STRIPS = 1.15  # What it costs the kernel when a row is too long for one.
_MOVING_GAIN = 1.04  # A worker that keeps its block need not read it again.
_GROWING_GAIN = 1.02  # A gain from more workers is surer than one from timings, which are noisy.


def is_large(topology: Topology) -> bool:
    """Whether the grid is worth slicing."""
    return topology.finite and _most_slices(topology) > 1


def next_round(run: Run, topology: Topology, workers: Sequence[str], watched: bool) -> Round:
    """Return a checkpoint if one is due, or else slices, or the whole world for one worker."""
    step, generation = run.step, run.grid.generation
    assert step
    if run.grid.is_replayed:
        return Whole()  # One worker replays the edits, and leaves their cells for the others.
    if _needs_saving(run, workers, least_seconds=3, times_cost=WORK_PER_SAVING):
        return _save(run, topology, workers)
    searching = step.until_stable and generation >= step.start
    left = (step.start if step.until_stable and not searching else step.goal) - generation
    # After deaths, rounds shrink until chance can hardly hit one: only a deadly job still dies.
    seconds = ROUND_SECONDS / 4**run.deaths
    if is_large(topology):
        cuts, owners = _slices(topology, workers, run.throughput)
        # An engine keeps its search to itself, so a search that may be shared is always sliced.
        if len(cuts) > 2 or searching:
            most = _generations(run.throughput, topology, len(cuts) - 1, workers, seconds)
            generations = _round_length(left, most)
            return Slices(
                generations=generations,
                cuts=cuts,
                workers=owners,
                searching=searching,
            )
    if watched:
        seconds = min(
            seconds, max(_FRAME_SECONDS, 20 * (run.throughput.overhead + _HANDOVER_SECONDS))
        )
    return Whole(generations=left, seconds=seconds, searching=searching)


def blocks_instead(
    slices: Round, run: Run, definition: Definition, workers: Sequence[str], last: Round | None
) -> Blocks | None:
    """Return a round of blocks, if that would end the step sooner."""
    throughput, step, topology = run.throughput, run.step, definition.topology
    assert step
    must_count = step.until_stable or definition.reseed  # Blocks keep no trace.
    is_calm = run.grid.place == "scratch" and not (throughput.backoff_seconds or run.deaths)
    if not isinstance(slices, Slices) or must_count or not is_calm:
        return None
    speeds = dict(zip(workers, _speeds(throughput, workers), strict=True))
    if (blocks := choose_blocks(topology, speeds, last)) is None:
        return None
    left, each = step.goal - run.grid.generation, _block_seconds(topology, blocks, speeds)
    writing = Rows.of(topology.box).size / SERVER_SPEED
    # Until the grid is cut into columns, every block reads whole rows.
    setting_up = 0 if run.grid.columns else writing * len(blocks.columns)
    saved = _sliced_seconds(slices, throughput, topology, workers) - _BLOCKS_GAIN * each
    if saved <= 0 or left < setting_up / saved:
        return None
    seconds = min(max(ROUND_SECONDS, 20 * writing), 3 * ROUND_SECONDS)
    most = max(round(seconds / each / blocks.interval), 1) * blocks.interval
    return blocks.but(generations=_round_length(left, most))


def final_save(run: Run, topology: Topology, workers: Sequence[str]) -> Save | None:
    """Return a checkpoint for after the step, if it pays. The next step does not wait for it."""
    worth_it = _needs_saving(run, workers, least_seconds=1, times_cost=4)
    return _save(run, topology, workers) if worth_it else None


def _save(run: Run, topology: Topology, workers: Sequence[str]) -> Save:
    assert run.grid.layout
    if not (is_large(topology) and run.grid.layout == Rows.of(topology.box)):
        return Save(cuts=(0, chunk_count(run.grid.layout)))
    cuts, owners = _slices(topology, workers, run.throughput)
    return Save(cuts=cuts, workers=owners)


def _round_length(left: int, most: int) -> int:
    """Return the next round's generations. A small remainder is not worth a round of its own."""
    return left if left <= 1.25 * most else most


def _needs_saving(
    run: Run, workers: Sequence[str], least_seconds: float, times_cost: float
) -> bool:
    if run.grid.place != "scratch" or run.grid.layout is None or run.grid.edits:
        return False
    cost = run.grid.layout.size * (1 / _SAVING_SPEED + (len(workers) - 1) / _LOG_SPEED)
    return run.throughput.unsaved_seconds >= max(least_seconds, times_cost * cost)


def _most_slices(topology: Topology) -> int:
    layout = Rows.of(topology.box)
    if layout.row_bytes > CHUNK_BYTES:
        return 1
    by_size = min(topology.box.area // _FEWEST_CELLS, topology.height // _FEWEST_ROWS)
    return min(by_size, chunk_count(layout))


def _slices(
    topology: Topology, workers: Sequence[str], throughput: Throughput
) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """Return cuts and owners: a slice for each worker by its speed, or waves of equal ones."""
    layout = Rows.of(topology.box)
    waves = -(-layout.size // (SLICE_BYTES * len(workers)))
    count, chunks = min(waves * len(workers), _most_slices(topology)), chunk_count(layout)
    owners = tuple(workers) if count == len(workers) else ()
    speeds = _speeds(throughput, owners) or [1.0] * count
    shares = [max(speed / max(speeds), _SLOWEST_SHARE) for speed in speeds]
    return _in_proportion(chunks, shares), owners


def _speeds(throughput: Throughput, workers: Sequence[str]) -> list[float]:
    usual = median(throughput.speeds.values())
    return [throughput.speeds.get(worker, usual) for worker in workers]


def _sliced_seconds(
    slices: Round, throughput: Throughput, topology: Topology, workers: Sequence[str]
) -> float:
    """Return about how long a generation of that round takes."""
    count, generations = len(slices.tasks), slices.generations
    halos = (count - 1 + topology.wraps) * generations
    stepping = (
        (topology.height + halos) * topology.width / sum(_speeds(throughput, workers[:count]))
    )
    writing = Rows.of(topology.box).size / SERVER_SPEED
    overhead = max(throughput.overhead * count / len(workers), writing)
    return stepping + (overhead + _HANDOVER_SECONDS + _CALLING_SECONDS * count) / generations


def _generations(
    throughput: Throughput, topology: Topology, slices: int, workers: Sequence[str], seconds: float
) -> int:
    """Return how far a round of that many slices should go."""
    rows, speeds = topology.height / slices, _speeds(throughput, workers)
    one_generation = rows * topology.width * len(speeds) / sum(speeds)
    overhead = throughput.overhead or rows * topology.width / 8 / _TRANSFER_SPEED
    cost = (overhead + _HANDOVER_SECONDS + _CALLING_SECONDS * len(workers)) / one_generation
    seams = slices if topology.wraps else slices - 1
    thriftiest = min(sqrt(cost * topology.height / seams), rows) if seams else float("inf")
    # A grid that needs many waves would otherwise spend its short rounds on transfer alone.
    waves, in_time = -(-slices // len(workers)), seconds / one_generation
    most = min(
        thriftiest, in_time, max(in_time / waves, 20 * cost), throughput.lookahead or in_time
    )
    return max(int(most) // 64 * 64 or int(most), 1)


def choose_blocks(
    topology: Topology, speeds: Mapping[str, float], last: Round | None
) -> Blocks | None:
    """Return the quickest blocks for workers of these speeds, if any, with no generations yet."""
    layout, fastest = Rows.of(topology.box), sorted(speeds, key=lambda each: -speeds[each])
    ragged_seam = topology.wraps and topology.width % 64
    widest = 1 if ragged_seam else max(topology.width // _NARROWEST, 1)
    most_rows = min(topology.height // _LOWEST, chunk_count(layout))
    shapes = [(across, min(len(speeds) // across, most_rows)) for across in range(1, widest + 1)]
    choices = [
        _blocks(layout, across, fastest[: across * down], speeds)
        for across, down in shapes
        if across * down >= max(_FEWEST_BLOCKS, layout.size / _BLOCK_BYTES)
    ]
    if isinstance(last, Blocks) and speeds.keys() >= set(last.workers):
        choices.append(last)

    def cost(blocks: Blocks) -> float:
        grows = last and len(blocks.workers) > len(last.workers)
        hurdle = 1 if blocks is last else _GROWING_GAIN if grows else _MOVING_GAIN
        return _block_seconds(topology, blocks, speeds) * hurdle

    return min(choices, key=cost, default=None)


def _block_seconds(topology: Topology, blocks: Blocks, speeds: Mapping[str, float]) -> float:
    """Return about how long a generation takes."""
    layout, across, down = Rows.of(topology.box), blocks.across, blocks.down
    level_seams = down - 1 + topology.wraps
    upright_seams = across - 1 + topology.wraps if across > 1 else 0
    # Halos above and below shrink as they are used. Those at the sides do not.
    widest = 64 * max(right - left for left, right in pairwise(blocks.columns))
    width: float = padded(widest + (2 * EXCHANGE_INTERVAL if upright_seams else 0))
    width *= _SEVERAL_STRIPS if width > 64 * STRIP_WORDS else 1
    stepping = max(
        width * (len(layout.rows_in(blocks.chunks(task))) + EXCHANGE_INTERVAL) / speeds[worker]
        for task, worker in enumerate(blocks.workers)
    )
    border_bytes = 2 * (level_seams * topology.width + upright_seams * topology.height) / 8
    serving, packing = border_bytes / SERVER_SPEED, border_bytes / _PACKING_SPEED / across / down
    # A block waits for the server to deal with two rows of blocks: its own and the next.
    return max(
        stepping + packing + 2 * serving / down + _EXCHANGE_SECONDS / EXCHANGE_INTERVAL, serving
    )


def _in_proportion(count: int, shares: Sequence[float]) -> tuple[int, ...]:
    """Return where to cut that many things, so that every share has at least one."""
    cuts = [0]
    for index, reached in enumerate(accumulate(shares), 1):
        cut = round(count * reached / sum(shares))
        cuts.append(min(max(cut, cuts[-1] + 1), count - len(shares) + index))
    return tuple(cuts)


def _blocks(
    layout: Rows, across: int, workers: Sequence[str], speeds: Mapping[str, float]
) -> Blocks:
    # A row of blocks is as fast as its slowest worker, so like are put with like.
    row_speeds = [speeds[slowest] for slowest in workers[across - 1 :: across]]
    return Blocks(
        cuts=_in_proportion(chunk_count(layout), row_speeds),
        columns=_in_proportion(layout.row_bytes // 8, [1] * across),
        interval=EXCHANGE_INTERVAL,
        workers=tuple(workers),
    )
