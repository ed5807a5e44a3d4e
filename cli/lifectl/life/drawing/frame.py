"""All that a screen needs of one generation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lifecore.life.board import Board
from lifecore.life.cells.geometry import Box, Topology, extent
from lifecore.life.pictures.palette import THEMES, state_colours
from lifecore.life.rules.rule import Rule
from lifectl.life.drawing.camera import Camera, Cell
from lifectl.life.drawing.painter import DensityMap, States, paint, paint_states

ChooseCamera = Callable[[Box], Camera]
"""Chooses the camera, given the scene: the grid, or the live cells along an unbounded axis."""


@dataclass(frozen=True)
class Stroke:
    """Cells drawn in one state, and where the pen has got to."""

    cells: tuple[Cell, ...]
    state: int
    end: Cell


@dataclass(frozen=True, eq=False)
class Frame:
    generation: int
    population: int
    rule: Rule
    topology: Topology
    camera: Camera
    densities: DensityMap
    stepping: bool = False
    """Whether this is the latest generation of a step that is still running."""
    states: States | None = None
    """Each cell's state, if there are more than two and the camera is near enough to see cells."""

    def lines(self, colour: bool, checkered: bool = False) -> list[str]:
        """Return the picture. `checkered` marks out the empty cells, to draw on."""
        if self.states is None:
            return paint(self.densities, self.camera, self.topology, colour, checkered)
        colours = tuple(state_colours(self.rule, THEMES["dark"])) if colour else None
        return paint_states(self.states, self.camera, self.topology, colours, checkered)

    def state_at(self, cell: Cell) -> int:
        """Return the state of a cell in view, seen from near."""
        view, shown = self.camera.view, self.densities if self.states is None else self.states
        return int(shown[cell[1] - view.top, cell[0] - view.left])

    def with_strokes(self, strokes: Sequence[Stroke]) -> "Frame":
        """Return the frame as it will look once these strokes have been made."""
        view = self.camera.view
        if not strokes or view.scale > 1:
            return self
        shown = (self.densities if self.states is None else self.states).astype(np.uint8)
        for stroke in strokes:
            for x, y in stroke.cells:
                if 0 <= x - view.left < view.columns and 0 <= y - view.top < view.rows:
                    shown[y - view.top, x - view.left] = min(stroke.state, self.rule.states - 1)
        states = None if self.states is None else shown
        return replace(self, densities=(shown > 0).astype(np.float32), states=states)


def frame_of(board: Board, choose_camera: ChooseCamera) -> Frame:
    cells, topology = board.cells, board.topology
    camera = choose_camera(topology.box if topology.finite else extent(topology, cells.bounds()))
    view = camera.view
    states = cells.states(view.box) if view.scale == 1 else None
    densities = cells.density_map(view) if states is None else (states > 0).astype(np.float32)
    facts = board.generation, cells.population(), board.rule, topology
    return Frame(*facts, camera, densities, states=states if board.rule.states > 2 else None)
