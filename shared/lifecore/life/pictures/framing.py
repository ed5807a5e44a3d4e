"""Which cells a picture shows.

A gun or a methuselah sends ships ever further out, and a picture of them all shows only specks. So
a picture keeps to the pattern's body: where it began, and whatever crowded region lies round that.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import floor

import numpy as np

from lifecore.life.board import Board
from lifecore.life.cells.geometry import NOWHERE, Box, Viewport, around, extent
from lifecore.life.cells.protocol import Cells
from lifecore.life.pictures.style import Style

_MARGIN = 2  # cells round the pattern, along an unbounded axis
_LEGIBLE_SIDE = 180  # A pattern this small is always drawn whole.
_NEAR_SIDE = 128  # A region this small is part of the body, however empty.
_FIRST_REACH, _DOUBLINGS = 32, 24
_CROWDED = 0.25  # The share of a region's blocks that hold cells. Ash has twice that.
_LEAST_BLOCK = 16
_TRAIL = 160  # cells shown behind a followed puffer

Velocity = tuple[Fraction, Fraction]
AT_REST = Fraction(0), Fraction(0)


@dataclass(frozen=True)
class Shot:
    """The box that the first frame shows, and how many cells it moves from frame to frame."""

    box: Box
    velocity: Velocity = AT_REST
    is_cropped: bool = False
    """Whether cells are left out that nobody asked to leave out."""


def choose_shot(boards: Iterable[Board], style: Style, home: Box | None) -> Shot:
    """Return the shot for these frames. `home` is the box in which the pattern began, if known."""
    if isinstance(style.box, Box) and not style.follow:
        return Shot(style.box)
    lives, bodies = [], []
    for board in boards:
        topology = board.topology
        if topology.finite and not style.follow:
            return Shot(topology.box)
        lives.append(live := board.cells.bounds())
        if home is None:
            home = live if board.generation == 0 else Box(0, 0, 1, 1)
        if style.box is None and not style.follow:
            bodies.append(_body(board.cells, home if home.area else Box(0, 0, 1, 1)))
    assert home is not None
    if style.follow:
        return _following(lives, style, home)
    whole, body = around(lives), around(bodies)
    is_cropped = body.area > 0 and _side(whole) > max(
        _LEGIBLE_SIDE, 3 * _side(home), 2 * _side(body)
    )
    shown = body.grown(2 * _MARGIN) if is_cropped else whole.grown(_MARGIN)
    return Shot(extent(topology, shown), is_cropped=is_cropped)


def cover(box: Box, scale: int) -> Viewport:
    """Return the view of a box with `scale` cells along a pixel."""
    return Viewport(box.left, box.top, -(-box.width // scale), -(-box.height // scale), scale)


def scale_to_fit(box: Box, side: int) -> int:
    """Return the least power of two that brings the box within `side` pixels each way."""
    return 1 << ((_side(box) - 1) // side).bit_length()


def _side(box: Box) -> int:
    return max(box.width, box.height, 1)


def _body(cells: Cells, home: Box) -> Box:
    """Return the largest region round `home` that is crowded, or small."""
    live, body = cells.bounds(), NOWHERE
    if not live.area or _side(live) <= _NEAR_SIDE or _is_crowded(cells, live):
        return live
    for doubling in range(_DOUBLINGS):
        reach = home.grown(_FIRST_REACH << doubling).overlap(live)
        near = _live_within(cells, reach)
        if doubling and _side(near) > _NEAR_SIDE and not _is_crowded(cells, near):
            break
        body = near
        if reach == live or not near.area:
            break
    return body


def _live_within(cells: Cells, box: Box) -> Box:
    """Return the box round the live cells of a region, to within a hundredth of its side."""
    if not box.area:
        return NOWHERE
    view = cover(box, scale_to_fit(box, 512))
    rows, columns = np.nonzero(cells.density_map(view))
    if not len(rows):
        return NOWHERE
    left, top = int(columns.min()), int(rows.min())
    width, height = int(columns.max()) + 1 - left, int(rows.max()) + 1 - top
    scale = view.scale
    found = Box(box.left + left * scale, box.top + top * scale, width * scale, height * scale)
    return _live_within(cells, found) if scale > 1 and 2 * _side(found) < _side(box) else found


def _is_crowded(cells: Cells, box: Box) -> bool:
    view = cover(box, max(scale_to_fit(box, 32), _LEAST_BLOCK))
    short, long = sorted((view.columns, view.rows))
    # A stream along an axis fills its own thin box, so it is judged against a wider one.
    return bool(np.count_nonzero(cells.density_map(view)) >= _CROWDED * long * max(short, long / 3))


def _following(lives: Sequence[Box], style: Style, home: Box) -> Shot:
    """Return a shot that moves evenly with the pattern, or with its front if it leaves a trail."""
    heading = _velocity(lives if len(lives) > 1 else [home, *lives])
    dx, dy = velocity = heading if len(lives) > 1 else AT_REST
    if isinstance(style.box, Box):
        return Shot(style.box, velocity)
    seen = around(
        live.moved(-floor(dx * frame), -floor(dy * frame)) for frame, live in enumerate(lives)
    )
    front = seen
    if style.box is None:
        most = max(_TRAIL, 2 * _side(home))
        middle = home.left + (home.width - most) // 2, home.top + (home.height - most) // 2
        left = _front(seen.left, seen.right - most, heading[0], middle[0])
        top = _front(seen.top, seen.bottom - most, heading[1], middle[1])
        front = seen.overlap(Box(left, top, most, most))
    return Shot(front.grown(_MARGIN + 1), velocity)


def _front(first: int, last: int, speed: Fraction, middle: int) -> int:
    """Return where a view starts along one axis, given the first and last starts that it may."""
    return last if speed > 0 else first if speed < 0 else max(min(middle, last), first)


def _velocity(lives: Sequence[Box]) -> Velocity:
    """Return a ship's velocity, or that of the front of a pattern that leaves things behind."""
    if not all(live.area for live in lives):
        return AT_REST
    edges = zip(*((live.left, live.right, live.top, live.bottom) for live in lives), strict=True)
    left, right, top, bottom = speeds = list(map(_slope, edges))
    fastest = max(map(abs, speeds))

    def along(slower: Fraction, faster: Fraction) -> Fraction:
        is_together = slower * faster > 0
        # A slower edge is the work of gliders. Two as fast as each other are an explosion.
        is_front = 4 * abs(faster) >= 3 * fastest > 4 * abs(slower)
        return faster if is_together or is_front else Fraction(0)

    return along(*sorted((left, right), key=abs)), along(*sorted((top, bottom), key=abs))


def _slope(places: Sequence[int]) -> Fraction:
    """Return an edge's mean speed, over whole periods if it moves periodically."""
    last = len(places) - 1
    for period in range(1, last // 2 + 1):
        shift = places[period] - places[0]
        if all(places[at + period] - places[at] == shift for at in range(last + 1 - period)):
            return Fraction(shift, period)
    return Fraction(places[-1] - places[0], last)
