"""Blocks: each task steps a rectangle, and exchanges halos with its neighbours through Redis.

A block waits only for its neighbours, and the whole grid is written only when the round ends. The
price is that every block needs its own worker throughout, so a round that stalls is given up.
"""

import struct
from collections.abc import Iterator
from itertools import chain
from time import monotonic
from typing import Any

import numpy as np
from redis.client import Pipeline

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.protocol import Cells
from lifecore.life.engines.finite.blocks import Block, BorderId
from lifecore.world import packing
from lifecore.world.borders import DeltaCodec
from lifecore.world.layout import Rows
from lifeservice.jobs.worker import Pause
from lifeservice.simulations.worlds.stepping import throughput
from lifeservice.simulations.worlds.stepping.decompositions.base import (
    Decomposition,
    HaloTimeout,
    RunningTask,
    WorkerCache,
)
from lifeservice.simulations.worlds.stepping.rounds import Blocks, TaskResult
from lifeservice.simulations.worlds.stepping.run import Stepped
from lifeservice.simulations.worlds.stepping.run_store import RunState
from lifeservice.simulations.worlds.storage.grid import (
    SEGMENTS_AT_ONCE,
    column_box,
    segment_name,
    write_fields,
)
from lifeservice.simulations.worlds.storage.statistics import count_band

TIMEOUT_SECONDS = 1.0
"""How much longer than it has lately worked a block may wait for its halo."""

_POLL_SECONDS = 0.1
_MAILBOX_SECONDS = 30  # What a round that was given up leaves behind.
_BORDER_ID = struct.Struct("<II")


class InBlocks(Decomposition[Blocks]):
    def run_task(self, task: int, cache: WorkerCache) -> RunningTask:
        """Step one block to the end of the round and write it. It pauses while halos travel."""
        round, started = self.round, monotonic()
        layout = self.layout
        block, updates, stepping = self._block(task, layout, cache), 0, 0.0
        # The blocks do not all start at once, and they queue for the server as they read.
        timeout = 2 * (TIMEOUT_SECONDS + monotonic() - started)
        exchange = _HaloExchange(self, task, block, cache, timeout)
        for done in range(0, round.generations, round.interval):
            yield from exchange.run(done)
            started = monotonic()
            updates += block.advance(min(round.interval, round.generations - done))
            worked = monotonic() - started
            stepping += worked
            exchange.timeout = min(exchange.timeout, TIMEOUT_SECONDS) + worked

        statistics, fields = count_band(block.cells, layout.box, task)
        stored = chain(self._segments(task, layout, block.cells), fields.items())
        key = self.runs.grid_key(self.run.token)
        write_fields(self.stores.scratch, key, stored, SEGMENTS_AT_ONCE)
        cache.token, cache.block = self.run.token, block
        return TaskResult(
            statistics=statistics,
            generations=round.generations,
            updates=updates,
            stepping_seconds=stepping,
        )

    def combine(self, state: RunState) -> Stepped:
        grid = self.written_grid(list(state.results().values()))
        grid = grid.model_copy(update={"columns": self.round.columns})
        return self.counted(Stepped(grid, throughput.measure(state), may_skip=True))

    def _block(self, task: int, layout: Rows, cache: WorkerCache) -> Block:
        """Return the block that the last round left in the cache if it is the same, or read it."""
        round, definition = self.round, self.definition
        kept = cache.block if cache.token == self.run.grid.token else None
        cache.clear()
        boxes = [
            column_box(layout, round.columns, round.chunks(each), round.column(each))
            for each in round.tasks
        ]
        if kept and kept.place == (boxes, task, round.interval):
            return kept
        block = Block(self.rule, definition.topology, boxes, task, round.interval, cache.check_stop)
        self.reader(self.run.grid).fill(block.cells)
        return block

    def _segments(self, task: int, layout: Rows, cells: Cells) -> Iterator[tuple[str, bytes]]:
        """Yield the block's share of each chunk, compressed to spare the one server."""
        planes = [plane.words for plane in cells.planes if isinstance(plane, Bitmap)]
        tops = range(0, len(planes[0]), layout.chunk_rows)
        for chunk, top in zip(self.round.chunks(task), tops, strict=True):
            words = np.hstack([plane[top : top + layout.chunk_rows] for plane in planes])
            yield segment_name(chunk, self.round.column(task)), packing.compress(words.tobytes())


class _HaloExchange:
    """One block's messages to and from its neighbours. `timeout` is how long it may still wait."""

    def __init__(
        self, blocks: InBlocks, task: int, block: Block, cache: WorkerCache, timeout: float
    ) -> None:
        self._scratch, self._runs, self._token = (
            blocks.stores.scratch,
            blocks.runs,
            blocks.run.token,
        )
        self._round, self._wraps = blocks.round, blocks.definition.topology.wraps
        self._task, self._block, self._check_stop = task, block, cache.check_stop
        self._codec, self.timeout = DeltaCodec(), timeout

    def run(self, generation: int) -> Iterator[Pause]:
        """Send the block's borders and fill its halo, that many generations into the round."""
        block = self._block
        messages = [
            (
                self._runs.mailbox(self._token, generation, receiver),
                _BORDER_ID.pack(*id) + self._codec.encode((receiver, id), border),
            )
            for receiver, id, border in block.borders()
        ]

        def send(pipe: Pipeline) -> None:
            for mailbox, message in messages:
                pipe.rpush(mailbox, message)
                pipe.expire(mailbox, _MAILBOX_SECONDS)

        # Each row of blocks sends after the one before. So the rows fall into a wave, and use the
        # server one after another while the rest are stepping.
        place = self._place_in_wave(self._task)
        earlier = {id for id in block.wanted if self._place_in_wave(id[0]) < place}
        yield from self._receive(generation, earlier)
        self._scratch.batch(send)
        yield "in a task"
        yield from self._receive(generation, block.wanted)

    def _place_in_wave(self, task: int) -> int:
        """Return the turn of a task's row. A torus has two waves, since its ends are neighbours."""
        row, rows = task // self._round.across, self._round.down
        return min(row, rows - 1 - row) if self._wraps else row

    def _receive(self, generation: int, ids: set[BorderId]) -> Iterator[Pause]:
        """Take messages until the block has those borders."""
        block, mailbox = self._block, self._runs.mailbox(self._token, generation, self._task)
        while ids & block.wanted:
            started = monotonic()
            reply: Any = self._scratch.blmpop(_POLL_SECONDS, 1, mailbox, direction="LEFT", count=64)
            self.timeout -= monotonic() - started
            for message in reply[1] if reply else ():
                # A message comes twice if the reply to its sending was lost.
                if (id := _BORDER_ID.unpack_from(message)) in block.wanted:
                    block.accept(id, self._codec.decode(id, message[_BORDER_ID.size :]))
            self._check_stop()
            if self.timeout < 0:
                raise HaloTimeout
            if not reply:
                yield "in a task"
