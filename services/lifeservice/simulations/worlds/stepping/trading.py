"""One plot's part in a round: many legs, with borders traded through Redis before each.

A plot waits only for its neighbours, and the whole grid is written only when the round ends. The
price is that every plot needs its own worker throughout, so a round that stalls is given up.
"""

import struct
import time
from collections.abc import Generator, Iterator
from itertools import chain
from typing import Any

from redis.client import Pipeline

from lifecore.life.engines.finite.blocks import Label, Plot
from lifecore.world.boards import rule_of
from lifecore.world.borders import Channel
from lifecore.world.facts import Definition
from lifecore.world.layout import Rows
from lifeservice.jobs.worker import Pause
from lifeservice.simulations.worlds.stepping.hand import Hand
from lifeservice.simulations.worlds.storage import blocks
from lifeservice.simulations.worlds.storage.fields import write_fields
from lifeservice.simulations.worlds.storage.ledger import Ledger
from lifeservice.simulations.worlds.storage.reader import Reader
from lifeservice.simulations.worlds.storage.run import Done, Run
from lifeservice.simulations.worlds.storage.surveying import survey_band
from lifeservice.store.stores import Stores

PATIENCE_SECONDS = 1.0
"""How much longer than it has lately worked a plot may wait."""

_LOOK_SECONDS = 0.1
_ASK_SECONDS = 0.3
_MAIL_SECONDS = 30  # What a round that was given up leaves behind.
_LABEL = struct.Struct("<II")


class Stalled(Exception):
    """A neighbour is slow, dead or missing, or the round is no longer wanted."""


class Trader:
    def __init__(
        self, stores: Stores, uid: str, definition: Definition, run: Run, index: int, hand: Hand
    ) -> None:
        assert run.round
        self._scratch, self._ledger = stores.scratch, Ledger(stores.scratch, uid)
        self._token, self._round, self._index = run.token, run.round, index
        self._definition, self._layout = definition, Rows.of(definition.topology.box)
        self._source, self._hand = Reader(stores, uid, definition, run.grid), hand
        self._channel = Channel()
        self._patience = self._ask_at = 0.0

    def do(self) -> Generator[Pause, None, Done]:
        """It pauses while its borders travel, which gives other jobs a turn."""
        round, started = self._round, time.monotonic()
        plot, updates, stepping = self._plot(), 0, 0.0
        # The plots do not all start at once, and they queue for the server as they read.
        self._patience = 2 * (PATIENCE_SECONDS + time.monotonic() - started)
        for done in range(0, round.generations, round.leg):
            yield from self._trade(plot, done)
            started = time.monotonic()
            updates += plot.advance(min(round.leg, round.generations - done))
            worked = time.monotonic() - started
            stepping += worked
            self._patience = min(self._patience, PATIENCE_SECONDS) + worked

        report, fields = survey_band(plot.cells, self._layout.box, self._index)
        cut = blocks.cut(plot.cells, self._layout, *round.plot(self._index))
        key = self._ledger.grid_key(self._token)
        write_fields(self._scratch, key, chain(cut, fields.items()), blocks.AT_ONCE)
        self._hand.token, self._hand.plot = self._token, plot
        timed = {"generations": round.generations, "updates": updates, "stepping_seconds": stepping}
        return report.model_copy(update=timed)

    def _plot(self) -> Plot:
        """The one that this worker kept from the last round, if it is the same again."""
        round, definition, kept = self._round, self._definition, self._hand.plot
        is_fresh = self._hand.token == self._source.grid.token
        self._hand.clear()
        boxes = [blocks.box_of(self._layout, round.columns, *round.plot(at)) for at in round.parts]
        if kept and is_fresh and kept.place == (boxes, self._index, round.leg):
            return kept
        plot = Plot(rule_of(definition), definition.topology, boxes, self._index, round.leg)
        self._source.fill(plot.cells)
        return plot

    def _trade(self, plot: Plot, leg: int) -> Iterator[Pause]:
        letters = [
            (self._mailbox(leg, to), _LABEL.pack(*label) + self._channel.pack((to, label), border))
            for to, label, border in plot.borders()
        ]

        def post(pipe: Pipeline) -> None:
            for mailbox, letter in letters:
                pipe.rpush(mailbox, letter)
                pipe.expire(mailbox, _MAIL_SECONDS)

        # Each row of plots posts after the one before. So the rows fall into a wave, and use the
        # server one after another while the rest are stepping.
        turn = self._turn(self._index)
        earlier = {label for label in plot.wanted if self._turn(label[0]) < turn}
        yield from self._collect(plot, leg, earlier)
        self._scratch.batch(post)
        yield "in a task"
        yield from self._collect(plot, leg, plot.wanted)

    def _turn(self, part: int) -> int:
        """A torus has two waves, because its last row cannot fall behind its first."""
        row, rows = part // self._round.across, self._round.down
        return min(row, rows - 1 - row) if self._definition.topology.wraps else row

    def _collect(self, plot: Plot, leg: int, labels: set[Label]) -> Iterator[Pause]:
        mailbox = self._mailbox(leg, self._index)
        while labels & plot.wanted:
            started = time.monotonic()
            reply: Any = self._scratch.blmpop(_LOOK_SECONDS, 1, mailbox, direction="LEFT", count=64)
            self._patience -= time.monotonic() - started
            for letter in reply[1] if reply else ():
                # A letter comes twice if the reply to its posting was lost.
                if (label := _LABEL.unpack_from(letter)) in plot.wanted:
                    plot.accept(label, self._channel.unpack(label, letter[_LABEL.size :]))
            if self._patience < 0 or self._is_unwanted():
                raise Stalled
            if not reply:
                yield "in a task"

    def _is_unwanted(self) -> bool:
        """Whether the round has been cancelled or given up, asking only now and then."""
        if time.monotonic() < self._ask_at:
            return False
        self._ask_at = time.monotonic() + _ASK_SECONDS
        return not self._ledger.is_current(self._token)

    def _mailbox(self, leg: int, part: int) -> str:
        return self._ledger.mailbox(self._token, leg, part)
