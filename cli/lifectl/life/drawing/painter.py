"""A camera's view as lines of text: half blocks or braille when near, density when far."""

import os
from functools import lru_cache
from itertools import product
from math import dist
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.geometry import Topology, extent
from lifecore.life.rules.rule import Colour
from lifectl.life.drawing.camera import Camera, Lens

DensityMap = NDArray[np.float32]
States = NDArray[np.uint8]
Codes = NDArray[np.integer]
Pixels = TypeVar("Pixels", DensityMap, States)
Palette = tuple[int | Colour, ...]

# An ink is 0 for the terminal's own colour, and then counts through a palette: the empty grid, its
# checks, and the live cells from faintest to fullest or by state.
_PALETTE = (233, 235, 17, 18, 24, 25, 31, 37, 43, 49, 86, 122, 158, 194, 230)
_OUTSIDE, _EMPTY, _CHECK, _FAINTEST = range(4)
_ALIVE, _DIMMEST_DOT, _FULLEST = _PALETTE.index(122) + 1, _PALETTE.index(31) + 1, len(_PALETTE)
_CUBE = (0, 95, 135, 175, 215, 255)  # The levels of red, green and blue among 256 colours.
_RESET = "\x1b[0m"

_HALVES, _SHADES = (np.array(list(map(ord, glyphs))) for glyphs in (" ▀▄█", " ·░▒▓█"))
_BLANK = ord(" ")
_BRAILLE = 0x2800
_DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])
_CROWDED = 0.5  # The density that earns the brightest ink.


def paint(
    densities: DensityMap, camera: Camera, topology: Topology, colour: bool, checkered: bool = False
) -> list[str]:
    """Return a line for each of the camera's rows, given the live share of each pixel in view."""
    lens, cover = camera.lens, _cover(camera, topology)
    pixels = lens.cells_per_dot // lens.scale
    dots = _blocks(_enlarged(densities, camera), pixels, pixels)
    if not colour:
        return _text(_braille(dots > 0) if lens.braille else _plain_glyphs(dots, cover, lens))
    ground = _ground(camera, cover, checkered)
    if lens.braille:
        inks = _inks(np.sqrt(_blocks(dots, 4, 2) / _CROWDED), _DIMMEST_DOT)
        return _styled(_braille(dots > 0), inks, np.maximum(ground[::2], ground[1::2]), _PALETTE)
    live = _ALIVE if lens.cells_per_dot == 1 else _inks(_brightness(dots, cover), _FAINTEST)
    return _half_blocks(np.where(dots > 0, live, ground), _PALETTE)


def paint_states(
    states: States,
    camera: Camera,
    topology: Topology,
    colours: tuple[Colour, ...] | None,
    checkered: bool = False,
) -> list[str]:
    """Like `paint`, given each cell's state. Where cells share a colour, the lowest state wins."""
    lens = camera.lens
    dots = _lowest_live(_enlarged(states, camera), lens.cells_per_dot, lens.cells_per_dot)
    if colours is None and lens.braille:
        return _text(_braille(dots > 0))
    if colours is None:
        glyphs = _HALVES.take((dots[::2] > 0) + 2 * (dots[1::2] > 0))
        return _text(np.where((dots[::2] > 1) & (dots[1::2] > 1), ord("▒"), glyphs))
    ground = _ground(camera, _cover(camera, topology), checkered)
    palette: Palette = (*_PALETTE[:2], *colours[1:])
    if lens.braille:
        inks = _CHECK + _lowest_live(dots, 4, 2).astype(int)
        return _styled(_braille(dots > 0), inks, np.maximum(ground[::2], ground[1::2]), palette)
    return _half_blocks(np.where(dots > 0, _CHECK + dots.astype(int), ground), palette)


def _ground(camera: Camera, cover: DensityMap, checkered: bool) -> Codes:
    """Return the ink of each half block where no cell lives."""
    size, box = camera.lens.dots_per_cell, camera.box
    rows, columns = np.arange(cover.shape[0])[:, None], np.arange(cover.shape[1])
    checks = (
        checkered and size > 1 and (rows // size + columns // size + (box.left + box.top) % 2) % 2
    )
    return np.where(cover > 0, _EMPTY + checks, _OUTSIDE)


def _half_blocks(inks: Codes, palette: Palette) -> list[str]:
    upper, lower = inks[::2], inks[1::2]
    # The fuller half is the glyph: the terminal's own background can only be behind it.
    front, back = np.maximum(upper, lower), np.minimum(upper, lower)
    halves = np.where(upper == lower, 3 * (front > _CHECK), np.where(upper > lower, 1, 2))
    return _styled(_HALVES[halves], front, back, palette)


def _enlarged(pixels: Pixels, camera: Camera) -> Pixels:
    if (size := camera.lens.dots_per_cell) == 1:
        return pixels
    return pixels.repeat(size, 0).repeat(size, 1)[: 2 * camera.rows, : camera.columns]


def _lowest_live(states: States, height: int, width: int) -> States:
    """Return the lowest state but 0 in each block, or else 0. Subtracting 1 wraps it to the top."""
    blocks = (states - np.uint8(1)).reshape(-1, height, states.shape[1] // width, width)
    lowest: States = blocks.min(axis=(1, 3)) + np.uint8(1)
    return lowest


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


def _styled(glyphs: Codes, front: Codes, back: Codes, palette: Palette) -> list[str]:
    """Return coloured lines. A colour is sent only where it changes, and a blank keeps the last."""
    inked = np.where(glyphs != _BLANK, np.arange(glyphs.shape[1]), 0)
    front = np.take_along_axis(front, np.maximum.accumulate(inked, axis=1), axis=1)
    pieces = np.empty((*glyphs.shape, 3), object)
    for layer, (inks, codes) in enumerate(zip((front, back), _codes(palette), strict=True)):
        changes = np.diff(inks, axis=1, prepend=_OUTSIDE) != 0
        pieces[..., layer] = codes[np.where(changes, inks, -1)]
    pieces[..., 2] = glyphs.astype("<u4").view("<U1")
    return ["".join(row) + _RESET for row in pieces.reshape(len(glyphs), -1).tolist()]


@lru_cache(8)
def _codes(palette: Palette) -> list[NDArray[np.object_]]:
    """Return the escape code of each ink, as foreground and as background. The last is none."""
    colours = [f"5;{each}" if isinstance(each, int) else _nearest(each) for each in palette]
    return [
        np.array([f"\x1b[{layer}9m", *(f"\x1b[{layer}8;{each}m" for each in colours), ""], object)
        for layer in (3, 4)
    ]


def _nearest(colour: Colour) -> str:
    if os.environ.get("COLORTERM") in ("truecolor", "24bit"):
        return "2;{};{};{}".format(*colour)
    known = [*product(_CUBE, repeat=3), *((grey,) * 3 for grey in range(8, 248, 10))]
    return f"5;{16 + min(range(len(known)), key=lambda index: dist(known[index], colour))}"
