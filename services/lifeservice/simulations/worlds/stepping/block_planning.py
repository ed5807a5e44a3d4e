"""Choosing whether a round is better done in blocks than in slices, and their sizes.

Many workers make slices thin and the writing of the grid long. Then blocks, which stay with their
workers and exchange only their halos, do better. Like `planning`, this is only arithmetic.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from lifecore.life.kernel.strips import padded
from lifecore.world.facts import Definition
from lifecore.world.layout import chunk_count
from lifeservice.simulations.worlds.stepping import planning
from lifeservice.simulations.worlds.stepping.geometry import Geometry
from lifeservice.simulations.worlds.stepping.planning import (
    CALLING_SECONDS,
    HANDOVER_SECONDS,
    in_proportion,
    round_length,
    speeds_of,
)
from lifeservice.simulations.worlds.stepping.rounds import Blocks, Round, Slices
from lifeservice.simulations.worlds.stepping.run import Run, Throughput

EXCHANGE_INTERVAL = 256
"""Generations between exchanges, at range 1. The kernel's rows come in 512 cells: two halos."""
SERVER_SPEED = 2e9
"""Bytes of cells a second that one Redis takes in, or passes on compressed."""

_BLOCKS_GAIN = 1.1  # Slices cope better with a slow or lost worker, so they win a near tie.
_FEWEST_BLOCKS = 4  # Fewer workers gain too little to risk a round on every one of them.
_NARROWEST, _LOWEST = 4096, 512
_BLOCK_BYTES = 64 << 20  # A block has two buffers, where a slice has four.
_PACKING_SPEED = 200e6  # Bytes a second that a worker compresses and its neighbour expands.
_EXCHANGE_SECONDS = 0.002
_MOVING_GAIN = 1.04  # A worker that keeps its block need not read it again.
_GROWING_GAIN = 1.02  # A gain from more workers is surer than one from timings, which are noisy.


def blocks_instead(
    slices: Round,
    run: Run,
    definition: Definition,
    geometry: Geometry,
    workers: Sequence[str],
    last: Round | None,
) -> Blocks | None:
    """Return a round of blocks, if that would end the step sooner."""
    throughput, step = run.throughput, run.step
    assert step
    must_count = step.until_stable or definition.reseed  # Blocks keep no trace.
    is_calm = run.grid.place == "scratch" and not (throughput.backoff_seconds or run.deaths)
    if not isinstance(slices, Slices) or slices.box or must_count or not is_calm:
        return None
    speeds = dict(zip(workers, speeds_of(throughput, workers), strict=True))
    if (blocks := choose_blocks(geometry, speeds, last)) is None:
        return None
    left, each = step.goal - run.grid.generation, _block_seconds(geometry, blocks, speeds)
    writing = geometry.layout.size / SERVER_SPEED
    # Until the grid is cut into columns, every block reads whole rows.
    setting_up = 0 if run.grid.columns else writing * len(blocks.columns)
    saved = _sliced_seconds(slices, throughput, geometry, workers) - _BLOCKS_GAIN * each
    if saved <= 0 or left < setting_up / saved:
        return None
    seconds = min(max(planning.ROUND_SECONDS, 20 * writing), 3 * planning.ROUND_SECONDS)
    most = max(round(seconds / each / blocks.interval), 1) * blocks.interval
    return blocks.but(generations=round_length(left, most))


def _sliced_seconds(
    slices: Round, throughput: Throughput, geometry: Geometry, workers: Sequence[str]
) -> float:
    """Return about how long a generation of that round takes."""
    count, generations = len(slices.tasks), slices.generations
    halos = (count - 1 + geometry.wraps) * generations * geometry.range
    stepping = (
        (geometry.box.height + halos)
        * geometry.box.width
        / sum(speeds_of(throughput, workers[:count]))
    )
    writing = geometry.layout.size / SERVER_SPEED
    overhead = max(throughput.overhead * count / len(workers), writing)
    return stepping + (overhead + HANDOVER_SECONDS + CALLING_SECONDS * count) / generations


def choose_blocks(
    geometry: Geometry, speeds: Mapping[str, float], last: Round | None
) -> Blocks | None:
    """Return the quickest blocks for workers of these speeds, if any, with no generations yet."""
    if geometry.range > EXCHANGE_INTERVAL:
        return None
    layout, fastest = geometry.layout, sorted(speeds, key=lambda each: -speeds[each])
    ragged_seam = geometry.wraps and geometry.box.width % 64
    widest = 1 if ragged_seam else max(geometry.box.width // _NARROWEST, 1)
    most_rows = min(geometry.box.height // _LOWEST, chunk_count(layout))
    shapes = [(across, min(len(speeds) // across, most_rows)) for across in range(1, widest + 1)]
    choices = [
        _blocks(geometry, across, fastest[: across * down], speeds)
        for across, down in shapes
        if across * down >= max(_FEWEST_BLOCKS, layout.size / _BLOCK_BYTES)
    ]
    if isinstance(last, Blocks) and speeds.keys() >= set(last.workers):
        choices.append(last)

    def cost(blocks: Blocks) -> float:
        grows = last and len(blocks.workers) > len(last.workers)
        hurdle = 1 if blocks is last else _GROWING_GAIN if grows else _MOVING_GAIN
        return _block_seconds(geometry, blocks, speeds) * hurdle

    return min(choices, key=cost, default=None)


def _block_seconds(geometry: Geometry, blocks: Blocks, speeds: Mapping[str, float]) -> float:
    """Return about how long a generation takes."""
    layout, across, down = geometry.layout, blocks.across, blocks.down
    level_seams = down - 1 + geometry.wraps
    upright_seams = across - 1 + geometry.wraps if across > 1 else 0
    # Halos above and below shrink as they are used. Those at the sides do not.
    widest = 64 * max(right - left for left, right in pairwise(blocks.columns))
    width = padded(widest + (2 * EXCHANGE_INTERVAL if upright_seams else 0))
    stepping = max(
        width * (len(layout.rows_in(blocks.chunks(task))) + EXCHANGE_INTERVAL) / speeds[worker]
        for task, worker in enumerate(blocks.workers)
    )
    border_bytes = 2 * (level_seams * geometry.box.width + upright_seams * geometry.box.height) / 8
    border_bytes *= geometry.planes * geometry.range
    serving, packing = border_bytes / SERVER_SPEED, border_bytes / _PACKING_SPEED / across / down
    # A block waits for the server to deal with two rows of blocks: its own and the next.
    return max(
        stepping + packing + 2 * serving / down + _EXCHANGE_SECONDS / blocks.interval, serving
    )


def _blocks(
    geometry: Geometry, across: int, workers: Sequence[str], speeds: Mapping[str, float]
) -> Blocks:
    # A row of blocks is as fast as its slowest worker, so like are put with like.
    row_speeds = [speeds[slowest] for slowest in workers[across - 1 :: across]]
    return Blocks(
        cuts=in_proportion(chunk_count(geometry.layout), row_speeds),
        columns=in_proportion((geometry.box.width + 63) // 64, [1] * across),
        interval=EXCHANGE_INTERVAL // geometry.range,
        workers=tuple(workers),
    )
