"""Doing one part of a round: a slice, the whole grid, or a share of a checkpoint."""

import logging
import time
from collections.abc import Iterable
from itertools import chain

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.finite.slices import rows_needed
from lifecore.life.engines.protocol import Engine
from lifecore.life.kernel.trace import Counters
from lifecore.life.seeding import reseed
from lifecore.world import packing
from lifecore.world.facts import Definition
from lifecore.world.layout import Rows
from lifecore.world.packing import Piece
from lifeservice.errors import Unreachable
from lifeservice.settings import limits
from lifeservice.simulations.worlds.stepping.hand import Hand
from lifeservice.simulations.worlds.stepping.planning import is_large
from lifeservice.simulations.worlds.stepping.stride import Stride
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.fields import batches, numbered, write_fields
from lifeservice.simulations.worlds.storage.ledger import Ledger
from lifeservice.simulations.worlds.storage.reader import Lost, Reader
from lifeservice.simulations.worlds.storage.run import Done, Round, Run
from lifeservice.simulations.worlds.storage.surveying import deserves_overview, survey_band
from lifeservice.store.stores import Stores

logger = logging.getLogger(__name__)


def counters(definition: Definition, round: Round) -> Counters:
    """What slices must count, for the round to be judged."""
    if round.ruling or not (round.searching or definition.reseed):
        return Counters.NOTHING
    return Counters.FINGERPRINT if round.searching else Counters.POPULATION


class Part:
    def __init__(
        self, stores: Stores, uid: str, definition: Definition, run: Run, index: int, hand: Hand
    ) -> None:
        assert run.round
        self._stores, self._uid, self._definition = stores, uid, definition
        self._run, self._round, self._index = run, run.round, index
        self._hand = hand
        if hand.token != run.grid.token:
            hand.empty()
        self._source = Reader(stores, uid, definition, run.grid, hand.chunks)

    def do(self) -> Done:
        """If this fails, the hand is no longer to be trusted."""
        return {"slices": self._slice, "whole": self._whole, "save": self._save}[self._round.task]()

    def _slice(self) -> Done:
        definition, generations = self._definition, self._round.generations
        topology, layout = definition.topology, Rows.of(definition.topology.box)
        chunks = self._round.chunks(self._index)
        rows = layout.rows_in(chunks)
        needed = rows_needed(topology, rows, generations)
        pieces = [piece for span in needed for piece in self._source.pieces(span)]
        stepper, source_digest = self._hand.free_stepper(definition), 0
        if self._run.grid.is_on_disk:
            source_digest = self._source.window(topology.box.band(rows)).digest()

        started = time.monotonic()
        band, trace = stepper.advance(rows, generations, pieces, counters(definition, self._round))
        seconds = time.monotonic() - started
        if self._round.ruling and self._round.ruling.patch_due:
            generation = self._run.grid.generation + generations
            reseed.patches(definition.seed or 0, generation, topology.box).add_to(band)

        done, fields = survey_band(band, topology.box, self._index)
        fields[f"trace:{self._index}"] = trace.to_bytes()
        self._write(chunks.start, packing.pack_band(band, layout), fields)
        mean_rows = (sum(map(len, needed)) + len(rows)) // 2  # The halos shrink as they are used.
        updates = mean_rows * topology.width * generations
        measured = {
            "generations": generations,
            "source_digest": source_digest,
            "updates": updates,
            "stepping_seconds": seconds,
        }
        return done.model_copy(update=measured)

    def _whole(self) -> Done:
        round, start, engine = self._round, self._run.grid.generation, self._engine()
        started = time.monotonic()
        cycle = self._hand.stride.run(engine, round.generations, round.seconds, round.searching)
        seconds = time.monotonic() - started

        board, topology = engine.board(), self._definition.topology
        cells = board.cells
        if isinstance(cells, Bitmap) and deserves_overview(cells.box):
            done, fields = survey_band(cells, cells.box, 0)
        else:
            done = Done(population=cells.population(), digest=cells.digest(), bounds=cells.bounds())
            fields = {}
        layout, chunks = packing.pack(cells)
        self._write(0, chunks, fields)
        self._hand.engine = engine
        generations = board.generation - start
        measured = {
            "generations": generations,
            "layout": layout,
            "recent": board.reseeding.recent if board.reseeding else (),
            "repeat": cycle,
            "updates": generations * topology.box.area if is_large(topology) else 0,
            "stepping_seconds": seconds,
        }
        return done.model_copy(update=measured)

    def _engine(self) -> Engine:
        step, engine = self._run.step, self._hand.engine
        assert step
        if self._round.searching and self._run.grid.generation == step.start:
            engine = None  # It would go on with the search of an earlier step.
        elif self._round.searching and engine is None:
            raise Lost(self._run.grid)  # The search so far died with its engine.
        if engine is None:
            engine, self._hand.stride = open_engine(self._source.board(), limits()), Stride()
        return engine

    def _save(self) -> Done:
        checkpoints, token = Checkpoints(self._stores.log, self._uid), self._run.token
        ledger = Ledger(self._stores.scratch, self._uid)
        chunks = self._round.chunks(self._index)
        search = ["search"] if not self._index and self._run.grid.searched_from is not None else []
        names = [*chunks, *search]
        pieces = chain(self._source.chunks(chunks), self._source.fields(search))
        frames = map(packing.compress, pieces)
        size = 0
        try:
            for batch in batches(zip((f"{token}:{name}" for name in names), frames, strict=True)):
                if not ledger.is_current(token):
                    return Done()  # A new step wants this worker.
                if not (self._index or size):
                    checkpoints.sweep(spare=token)
                checkpoints.write(batch)
                size += sum(map(len, batch.values()))
        except Unreachable as error:
            logger.warning("A checkpoint was skipped: %s", error)
            return Done()
        return Done(stored_bytes=size)

    def _write(self, first: int, chunks: Iterable[Piece], others: dict[str, bytes]) -> None:
        hand, scratch, token = self._hand, self._stores.scratch, self._run.token
        hand.empty()
        hand.token, hand.chunks = token, numbered(chunks, first)
        ledger = Ledger(scratch, self._uid)
        if ledger.is_current(token):
            write_fields(scratch, ledger.grid_key(token), (hand.chunks | others).items())
