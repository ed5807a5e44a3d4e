"""A run in this process, as displays read it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from lifecore.life.board import Board
from lifecore.life.cells.geometry import Box
from lifecore.life.credits import Credits
from lifecore.life.engines.choice import open_engine
from lifecore.life.seeding.setup import WorldSpec
from lifectl.life.drawing.frame import ChooseCamera, Frame, frame_of
from lifeservice.settings import limits


@dataclass(frozen=True)
class FinishedRun:
    """`generations` end with `last`. The others are stepped again, from `kept` or the start."""

    spec: WorldSpec
    kept: Board | None
    last: Board
    generations: range
    threads: int

    def boards(self) -> Iterator[Board]:
        if earlier := self.generations[:-1]:
            engine = open_engine(self._first, limits(), self.threads)
            for generation in earlier:
                engine.advance(generation - engine.generation)
                yield engine.board()
        yield self.last

    def about(self) -> Credits:
        return self.spec.about

    def home(self) -> Box:
        topology = self.spec.topology
        return topology.box if topology.finite else self.spec.board().cells.bounds()

    def frame(self, choose_camera: ChooseCamera) -> Frame:
        return frame_of(self.last, choose_camera)

    @cached_property
    def _first(self) -> Board:
        engine = open_engine(self.kept or self.spec.board(), limits(), self.threads)
        engine.advance(self.generations.start - engine.generation)
        return engine.board()
