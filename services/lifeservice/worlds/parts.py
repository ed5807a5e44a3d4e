"""Doing one part of a round: a slice, the whole grid, or a share of a checkpoint."""

import logging
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import lru_cache

from lifecore.life import reseed
from lifecore.life.bitmap import Bitmap
from lifecore.life.cells import Cells
from lifecore.life.engine import Cycle, Engine, open_engine
from lifecore.life.finite.slices import SliceStepper, rows_needed
from lifecore.life.kernel.trace import Tally
from lifecore.world import packing
from lifecore.world.facts import Definition, Repeat
from lifecore.world.layout import Rows
from lifeservice.errors import Unreachable
from lifeservice.settings import limits
from lifeservice.stores import Stores
from lifeservice.worlds.checkpoints import Checkpoints
from lifeservice.worlds.grids import Lost, Reader, batches, rule_of, write_fields
from lifeservice.worlds.ledger import Ledger
from lifeservice.worlds.planning import is_large
from lifeservice.worlds.run import Done, Round, Run
from lifeservice.worlds.stride import Stride
from lifeservice.worlds.surveying import survey_band

logger = logging.getLogger(__name__)

_slice_stepper = lru_cache(maxsize=1)(SliceStepper)


@dataclass
class Hand:
    """What a worker still holds of the grid `token`, which it wrote. It need not be read back."""

    token: str = ""
    chunks: dict[str, bytes] = field(default_factory=dict)
    engine: Engine | None = None
    stride: Stride = field(default_factory=Stride)


def tally(definition: Definition, round: Round) -> Tally:
    """What slices must count, for the round to be judged."""
    if round.ruling or not (round.searching or definition.reseed):
        return Tally.NOTHING
    return Tally.FINGERPRINT if round.searching else Tally.POPULATION


def as_repeat(cycle: Cycle | None) -> Repeat | None:
    return cycle and Repeat(**asdict(cycle))


class Part:
    def __init__(
        self, stores: Stores, uid: str, definition: Definition, run: Run, index: int, hand: Hand
    ) -> None:
        assert run.round
        self._stores, self._uid, self._definition = stores, uid, definition
        self._run, self._round, self._index = run, run.round, index
        self.hand = hand if hand.token == run.grid.token else Hand()
        self._source = Reader(stores, uid, definition, run.grid, self.hand.chunks)

    def do(self) -> Done:
        """Afterwards, `hand` is what this worker holds."""
        return {"slices": self._slice, "whole": self._whole, "save": self._save}[self._round.task]()

    def _slice(self) -> Done:
        definition, generations = self._definition, self._round.generations
        topology, layout = definition.topology, Rows.of(definition.topology.box)
        chunks = self._round.chunks(self._index)
        rows = layout.rows_in(chunks)
        needed = rows_needed(topology, rows, generations)
        pieces = [piece for span in needed for piece in self._source.pieces(span)]
        stepper = _slice_stepper(rule_of(definition), topology)

        started = time.monotonic()
        band, trace = stepper.advance(rows, generations, pieces, tally(definition, self._round))
        seconds = time.monotonic() - started
        del pieces
        self.hand.chunks.clear()
        if self._round.ruling and self._round.ruling.patch_due:
            generation = self._run.grid.generation + generations
            reseed.patches(definition.seed or 0, generation, topology.box).add_to(band)

        done, fields = survey_band(band, topology.box, self._index)
        fields[f"trace:{self._index}"] = trace.to_bytes()
        self._write(chunks.start, packing.pack_band(band, layout), fields)
        mean_rows = (sum(map(len, needed)) + len(rows)) // 2  # The halos shrink as they are used.
        updates = mean_rows * topology.width * generations
        measured = {"generations": generations, "updates": updates, "stepping_seconds": seconds}
        return done.model_copy(update=measured)

    def _whole(self) -> Done:
        round, start, stride = self._round, self._run.grid.generation, self.hand.stride
        engine = self._engine()
        started = time.monotonic()
        cycle = stride.run(engine, round.generations, round.seconds, round.searching)
        seconds = time.monotonic() - started

        board, topology = engine.board(), self._definition.topology
        cells: Cells = board.cells
        if isinstance(cells, Bitmap) and is_large(topology):
            done, fields = survey_band(cells, topology.box, 0)
        else:
            done = Done(population=cells.population(), digest=cells.digest(), bounds=cells.bounds())
            fields = {}
        layout, chunks = packing.pack(cells)
        self.hand.chunks.clear()
        self._write(0, chunks, fields)
        self.hand.engine, self.hand.stride = engine, stride
        generations = board.generation - start
        measured = {
            "generations": generations,
            "layout": layout,
            "recent": board.reseeding.recent if board.reseeding else (),
            "repeat": as_repeat(cycle),
            "updates": generations * topology.box.area if is_large(topology) else 0,
            "stepping_seconds": seconds,
        }
        return done.model_copy(update=measured)

    def _engine(self) -> Engine:
        step, engine = self._run.step, self.hand.engine
        assert step
        if self._round.searching and self._run.grid.generation == step.start:
            engine = None  # It would go on with the search of an earlier step.
        elif self._round.searching and engine is None:
            raise Lost  # The search so far died with its engine.
        return engine or open_engine(self._source.board(), limits())

    def _save(self) -> Done:
        checkpoints, token = Checkpoints(self._stores.log, self._uid), self._run.token
        names: list[object] = [*self._round.chunks(self._index)]
        if not self._index and self._run.grid.searched_from is not None:
            names.append("search")
        frames = map(packing.compress, self._source.fields(names))
        size = 0
        try:
            if not self._index:
                checkpoints.sweep(spare=token)
            for batch in batches(zip((f"{token}:{name}" for name in names), frames, strict=True)):
                checkpoints.write(batch)
                size += sum(map(len, batch.values()))
        except Unreachable as error:
            logger.warning("A checkpoint was skipped: %s", error)
            return Done()
        return Done(stored_bytes=size)

    def _write(self, first: int, chunks: Iterable[bytes], others: dict[str, bytes]) -> None:
        named = {str(index): chunk for index, chunk in enumerate(chunks, first)}
        self.hand = Hand(self._run.token, named)
        ledger = Ledger(self._stores.scratch, self._uid)
        if ledger.is_current(self._run.token):
            write_fields(
                self._stores.scratch, ledger.grid_key(self._run.token), (named | others).items()
            )
