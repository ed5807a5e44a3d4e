"""What a step worker keeps from one round to the next."""

from collections import deque
from dataclasses import dataclass, field

from lifecore.life.engines.finite.blocks import Plot
from lifecore.life.engines.finite.slices import SliceStepper
from lifecore.life.engines.protocol import Engine
from lifecore.world.boards import rule_of
from lifecore.world.facts import Definition
from lifecore.world.packing import Piece
from lifeservice.simulations.worlds.stepping.stride import Stride


@dataclass
class Hand:
    """What a worker still holds of the grid `token`, which it wrote and need not read back.

    `chunks` share the memory of `engine` or of a stepper, so a hand has one owner at a time.
    """

    token: str = ""
    chunks: dict[str, Piece] = field(default_factory=dict)
    engine: Engine | None = None
    plot: Plot | None = None
    stride: Stride = field(default_factory=Stride)
    _steppers: deque[SliceStepper] = field(default_factory=deque)
    _stepped: Definition | None = None

    def empty(self) -> None:
        self.token, self.chunks, self.engine, self.plot = "", {}, None, None

    def clear(self) -> None:
        """Give up the steppers' buffers too."""
        self.empty()
        self._steppers, self._stepped = deque(), None

    def free_stepper(self, definition: Definition) -> SliceStepper:
        """One whose buffers are not the chunks'. Fresh buffers would cost more than a transfer."""
        if definition != self._stepped:
            rule, topology = rule_of(definition), definition.topology
            self._steppers = deque(SliceStepper(rule, topology) for _ in range(2))
            self._stepped = definition
        if self.chunks:
            self._steppers.rotate()
        return self._steppers[0]
