"""A camera's view as lines of text: half blocks or braille when near, density when far."""

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.geometry import Topology, extent
from lifectl.life.drawing.camera import Camera, Lens

DensityMap = NDArray[np.float32]
Codes = NDArray[np.integer]

# Inks index the palette: the terminal's own colour, the empty grid, then from faintest to fullest.
_PALETTE = (None, 233, 17, 18, 24, 25, 31, 37, 43, 49, 86, 122, 158, 194, 230)
_OUTSIDE, _EMPTY, _FAINTEST = range(3)
_ALIVE, _FULLEST = _PALETTE.index(122), len(_PALETTE) - 1
_DIMMEST_DOT = _PALETTE.index(31)
_RESET = "\x1b[0m"
_FOREGROUNDS, _BACKGROUNDS = (
    np.array(
        [f"\x1b[{layer}9m", *(f"\x1b[{layer}8;5;{each}m" for each in _PALETTE[1:]), ""], object
    )
    for layer in (3, 4)
)

_HALVES, _SHADES = (np.array(list(map(ord, glyphs))) for glyphs in (" ▀▄█", " ·░▒▓█"))
_BLANK = ord(" ")
_BRAILLE = 0x2800
_DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])
_CROWDED = 0.5  # The density that earns the brightest ink.


def paint(densities: DensityMap, camera: Camera, topology: Topology, colour: bool) -> list[str]:
    """Return a line for each of the camera's rows, given the live share of each pixel in view."""
    lens, dots, cover = camera.lens, _dots(densities, camera), _cover(camera, topology)
    if not colour:
        return _text(_braille(dots > 0) if lens.braille else _plain_glyphs(dots, cover, lens))
    ground = np.where(cover > 0, _EMPTY, _OUTSIDE)
    if lens.braille:
        inks = _inks(np.sqrt(_blocks(dots, 4, 2) / _CROWDED), _DIMMEST_DOT)
        return _styled(_braille(dots > 0), inks, np.maximum(ground[::2], ground[1::2]))
    live = _ALIVE if lens.cells_per_dot == 1 else _inks(_brightness(dots, cover), _FAINTEST)
    inks = np.where(dots > 0, live, ground)
    upper, lower = inks[::2], inks[1::2]
    # The fuller half is the glyph: the terminal's own background can only be behind it.
    front, back = np.maximum(upper, lower), np.minimum(upper, lower)
    halves = np.where(upper == lower, 3 * (front > _EMPTY), np.where(upper > lower, 1, 2))
    return _styled(_HALVES[halves], front, back)


def _dots(densities: DensityMap, camera: Camera) -> DensityMap:
    lens = camera.lens
    if lens.dots_per_cell > 1:
        enlarged = densities.repeat(lens.dots_per_cell, 0).repeat(lens.dots_per_cell, 1)
        return enlarged[: 2 * camera.rows, : camera.columns]
    pixels = lens.cells_per_dot // lens.scale
    return _blocks(densities, pixels, pixels)


def _blocks(values: DensityMap, height: int, width: int) -> DensityMap:
    """Return the mean of each block. It stays above 0 if any value is."""
    rows: DensityMap = np.add.reduce([values[y::height] for y in range(height)])
    sums: DensityMap = np.add.reduce([rows[:, x::width] for x in range(width)])
    return sums / np.float32(height * width)


def _brightness(dots: DensityMap, cover: DensityMap) -> DensityMap:
    """Return 0 to 1: half the density itself, and half its place among the densities in view.

    From far off, ash differs from place to place by a few parts in a thousand. That should show.
    """
    dots = np.divide(dots, cover, out=dots.copy(), where=cover > 0)
    live = np.sort(dots[dots > 0])
    if not live.size:
        return dots
    low, high = live[live.size // 10], live[live.size * 49 // 50]
    relative = (np.clip(dots, low, high) - low) / (high - low) if high > low else 1
    mixed = (np.sqrt(np.minimum(dots / _CROWDED, 1)) + relative) / 2
    floor = max(0.4 - 2 * live.size / dots.size, 0)  # A lone glider must not fade away.
    brightness: DensityMap = floor + (1 - floor) * mixed
    return brightness


def _inks(brightness: DensityMap, dimmest: int) -> Codes:
    inks: Codes = np.rint(dimmest + np.minimum(brightness, 1) * (_FULLEST - dimmest)).astype(int)
    return inks


def _braille(alive: NDArray[np.bool_]) -> Codes:
    bits: Codes = np.add.reduce([alive[y::4, x::2] * _DOT_BITS[y, x] for y, x in np.ndindex(4, 2)])
    return np.where(bits > 0, _BRAILLE + bits, _BLANK)


def _plain_glyphs(dots: DensityMap, cover: DensityMap, lens: Lens) -> Codes:
    if lens.cells_per_dot == 1:
        return _HALVES.take((dots[::2] > 0) + 2 * (dots[1::2] > 0))
    whole = _blocks(dots, 2, 1)
    steps = 1 + np.rint(_brightness(whole, _blocks(cover, 2, 1)) * (len(_SHADES) - 2)).astype(int)
    return _SHADES.take(np.where(whole > 0, steps, 0))


def _cover(camera: Camera, topology: Topology) -> DensityMap:
    """Return the share of each half block that lies on the grid."""
    ratio, box = camera.lens.ratio, camera.box
    seen = extent(topology, box).overlap(box)
    if not seen.area:
        return np.zeros((2 * camera.rows, camera.columns), np.float32)

    def along(start: int, stop: int, blocks: int) -> DensityMap:
        edges = np.arange(blocks + 1, dtype=np.float32)
        return np.diff(edges.clip(float(start / ratio), float(stop / ratio)))

    down = along(seen.top - box.top, seen.bottom - box.top, 2 * camera.rows)
    return np.outer(down, along(seen.left - box.left, seen.right - box.left, camera.columns))


def _text(glyphs: Codes) -> list[str]:
    return [row.tobytes().decode("utf-32-le") for row in glyphs.astype("<u4")]


def _styled(glyphs: Codes, front: Codes, back: Codes) -> list[str]:
    """Return coloured lines. A colour is sent only where it changes, and a blank keeps the last."""
    inked = np.where(glyphs != _BLANK, np.arange(glyphs.shape[1]), 0)
    front = np.take_along_axis(front, np.maximum.accumulate(inked, axis=1), axis=1)
    pieces = np.empty((*glyphs.shape, 3), object)
    for layer, (inks, codes) in enumerate(((front, _FOREGROUNDS), (back, _BACKGROUNDS))):
        changes = np.diff(inks, axis=1, prepend=_OUTSIDE) != 0
        pieces[..., layer] = codes[np.where(changes, inks, -1)]
    pieces[..., 2] = glyphs.astype("<u4").view("<U1")
    return ["".join(row) + _RESET for row in pieces.reshape(len(glyphs), -1).tolist()]
