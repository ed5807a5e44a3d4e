"""Counting a bitmap's live cells by the pixel, without unpacking it."""

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.geometry import Box, Viewport

Words = NDArray[np.uint64]


def add_counts(counts: NDArray[np.int64], view: Viewport, box: Box, words: Words) -> None:
    """Add to each pixel its live cells among `words`: a bitmap of `box`, every word in view."""
    seen = box.overlap(view.box)
    row, ys = _pixel_edges(seen.top, seen.bottom, view.top, view.scale, box.top)
    column, xs = _pixel_edges(seen.left, seen.right, view.left, view.scale, box.left)

    # The cells left of an edge are those up to the end of its word, less those from the edge on.
    at = np.maximum(xs - 1, 0) // 64
    from_edge = np.uint64(2**64 - 1) << (xs - 64 * at).astype(np.uint64)
    through_word = _sum_rows(np.bitwise_count(words), ys).cumsum(axis=1, dtype=np.int64)
    left_of_edge = through_word[:, at]
    if from_edge.any():
        left_of_edge -= _sum_rows(np.bitwise_count(words.take(at, axis=1) & from_edge), ys)
    counts[row : row + len(ys) - 1, column : column + len(xs) - 1] += np.diff(left_of_edge)


def densities(counts: NDArray[np.int64], scale: int) -> NDArray[np.float32]:
    """Return counts as shares of a pixel.

    However vast the pixel, one live cell keeps it above 0.
    """
    cell = max(1 / scale**2, float(np.finfo(np.float32).tiny))
    return counts.astype(np.float32) * np.float32(cell)


def _pixel_edges(
    start: int, stop: int, first_cell: int, scale: int, origin: int
) -> tuple[int, NDArray[np.int64]]:
    """Return the pixel that holds `start`, and where pixels cut the span.

    The cuts include both ends, and count from `origin`.
    """
    pixel = (start - first_cell) // scale
    first_cut = min(first_cell + (pixel + 1) * scale, stop)
    cuts = np.arange(first_cut - origin, stop - origin, min(scale, stop - start))
    return pixel, np.concatenate(([start - origin], cuts, [stop - origin]))


def _sum_rows(counts: NDArray[np.uint8], edges: NDArray[np.int64]) -> NDArray[np.integer]:
    if len(edges) > len(counts):
        return counts
    if counts.shape[1] < 16:  # `reduceat` goes column by column, which suits only narrow arrays.
        return np.add.reduceat(counts, edges[:-1], dtype=np.int32)
    return np.array([part.sum(axis=0, dtype=np.int32) for part in np.split(counts, edges[1:-1])])
