"""All that a screen needs of one generation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lifecore.life.board import Board
from lifecore.life.cells.geometry import Box, Topology, extent
from lifectl.life.drawing.camera import Camera
from lifectl.life.drawing.painter import DensityMap, paint

ChooseCamera = Callable[[Box], Camera]
"""Chooses the camera, given the scene: the grid, or the live cells along an unbounded axis."""


@dataclass(frozen=True, eq=False)
class Frame:
    generation: int
    population: int
    rule: str
    topology: Topology
    camera: Camera
    densities: DensityMap
    stepping: bool = False
    """Whether this is the latest generation of a step that is still running."""

    def lines(self, colour: bool) -> list[str]:
        return paint(self.densities, self.camera, self.topology, colour)


def frame_of(board: Board, choose_camera: ChooseCamera) -> Frame:
    cells, topology = board.cells, board.topology
    camera = choose_camera(topology.box if topology.finite else extent(topology, cells.bounds()))
    view = camera.view
    densities = cells.window(view.box).to_array() if view.scale == 1 else cells.density_map(view)
    population, rule = cells.population(), str(board.rule)
    return Frame(board.generation, population, rule, topology, camera, densities.astype(np.float32))
