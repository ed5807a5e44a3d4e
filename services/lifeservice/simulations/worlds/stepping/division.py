"""Dividing a grid into plots, one for each worker. This is arithmetic, and touches nothing."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

from lifecore.life.cells.geometry import Topology
from lifecore.life.kernel.strips import STRIP_WORDS, padded
from lifecore.world.layout import Rows, chunk_count
from lifeservice.simulations.worlds.storage.run import Round

LEG = 256
"""Generations between trades. The kernel's rows come in 512 cells: two such halos."""
SERVER_SPEED = 2e9
"""Bytes of cells a second that one Redis takes in, or passes on compressed."""

_FEWEST_PLOTS = 4  # Fewer workers gain too little to stake a round on every one of them.
_NARROWEST, _LOWEST = 4096, 512
_PLOT_BYTES = 64 << 20  # A plot has two buffers, where a slice has four.
_PACKING_SPEED = 200e6  # Bytes a second that a worker compresses and its neighbour expands.
_TRADE_SECONDS = 0.002
_SEVERAL_STRIPS = 1.15  # What it costs the kernel when a row is too long for one.
_MOVING_GAIN = 1.04  # A worker that keeps its plot need not read it again.
_GROWING_GAIN = 1.02  # A gain from more workers is surer than one from timings, which are noisy.


def divide(topology: Topology, speeds: Mapping[str, float], last: Round | None) -> Round | None:
    """The quickest round of plots for workers of these speeds, if any, with no generations yet."""
    layout, fastest = Rows.of(topology.box), sorted(speeds, key=lambda each: -speeds[each])
    ragged_seam = topology.wraps and topology.width % 64
    widest = 1 if ragged_seam else max(topology.width // _NARROWEST, 1)
    most_rows = min(topology.height // _LOWEST, chunk_count(layout))
    shapes = [(across, min(len(speeds) // across, most_rows)) for across in range(1, widest + 1)]
    choices = [
        _plots(layout, across, fastest[: across * down], speeds)
        for across, down in shapes
        if across * down >= max(_FEWEST_PLOTS, layout.size / _PLOT_BYTES)
    ]
    if last and last.task == "plots" and speeds.keys() >= set(last.workers):
        choices.append(last)

    def cost(plots: Round) -> float:
        grows = last and len(plots.workers) > len(last.workers)
        hurdle = 1 if plots is last else _GROWING_GAIN if grows else _MOVING_GAIN
        return seconds(topology, plots, speeds) * hurdle

    return min(choices, key=cost, default=None)


def seconds(topology: Topology, plots: Round, speeds: Mapping[str, float]) -> float:
    """About how long a generation takes."""
    layout, across, down = Rows.of(topology.box), plots.across, plots.down
    level_seams = down - 1 + topology.wraps
    upright_seams = across - 1 + topology.wraps if across > 1 else 0
    # Halos above and below shrink as they are used. Those at the sides do not.
    widest = 64 * max(right - left for left, right in pairwise(plots.columns))
    width: float = padded(widest + (2 * LEG if upright_seams else 0))
    width *= _SEVERAL_STRIPS if width > 64 * STRIP_WORDS else 1
    stepping = max(
        width * (len(layout.rows_in(plots.plot(part)[0])) + LEG) / speeds[worker]
        for part, worker in enumerate(plots.workers)
    )
    border_bytes = 2 * (level_seams * topology.width + upright_seams * topology.height) / 8
    serving, packing = border_bytes / SERVER_SPEED, border_bytes / _PACKING_SPEED / across / down
    # A plot waits for the server to deal with two rows of plots: its own and the next.
    return max(stepping + packing + 2 * serving / down + _TRADE_SECONDS / LEG, serving)


def in_proportion(count: int, shares: Sequence[float]) -> tuple[int, ...]:
    """Where to cut that many things, so that every share has at least one."""
    cuts = [0]
    for index, reached in enumerate(accumulate(shares), 1):
        cut = round(count * reached / sum(shares))
        cuts.append(min(max(cut, cuts[-1] + 1), count - len(shares) + index))
    return tuple(cuts)


def _plots(layout: Rows, across: int, workers: Sequence[str], speeds: Mapping[str, float]) -> Round:
    # A row of plots goes at the pace of its slowest worker, so like are put with like.
    paces = [speeds[slowest] for slowest in workers[across - 1 :: across]]
    return Round(
        task="plots",
        cuts=in_proportion(chunk_count(layout), paces),
        columns=in_proportion(layout.row_bytes // 8, [1] * across),
        leg=LEG,
        workers=tuple(workers),
    )
