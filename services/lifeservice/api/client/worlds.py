"""The client's methods for worlds."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from lifecore.quantities import as_integer
from lifeservice.api.client.base import BaseClient, WriteOptions
from lifeservice.runtime.commands import NEW, Command
from lifeservice.runtime.past.moments import as_moment
from lifeservice.runtime.snapshot import Snapshot
from lifeservice.runtime.waiting import OnProgress
from lifeservice.simulations.worlds import commands as worlds
from lifeservice.store.records import Head, Json

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from lifeservice.simulations.worlds.queries.history import History
    from lifeservice.simulations.worlds.queries.pattern import Pattern, Source
    from lifeservice.simulations.worlds.queries.watching import Watcher

At = int | datetime | str | None
"""A version or a time, or None for the present."""


class WorldMethods(BaseClient):
    def new_world(
        self,
        name: str,
        pattern: "Source | None" = None,
        *,
        size: tuple[int, int] | str | None = None,
        topology: str | None = None,
        rule: str | None = None,
        density: float | None = None,
        seed: int | None = None,
        reseed: bool = False,
        empty: bool = False,
        marks: bool = False,
        symmetry: str | None = None,
        **options: Unpack[WriteOptions],
    ) -> Snapshot:
        """Make a world from a pattern, or a soup. The options are those of `lifectl life new`.

        A pattern is a `Pattern`, a built-in name, an apgcode, RLE text, "soup:SEED", a file's
        `Path` or bytes, or an array.
        """
        grid = {"size": size, "topology": topology, "rule": rule}
        fields = {"pattern": pattern, **grid, "random": density, "seed": seed, "reseed": reseed}
        fields |= {"empty": empty, "marks": marks, "symmetry": symmetry}
        return self._execute(Command(name, NEW, fields, worlds.KIND), **options)

    def step(
        self,
        name: str,
        generations: int | None = None,
        *,
        until_stable: bool = False,
        until_settled: bool = False,
        **options: Unpack[WriteOptions],
    ) -> Snapshot:
        """Advance a world on the workers: by default one generation, or until stable or settled."""
        until = {"until_stable": until_stable, "until_settled": until_settled}
        fields = {"generations": generations, **until}
        return self._execute(Command(name, "step", fields, worlds.KIND), **options)

    def cancel(self, name: str, **options: Unpack[WriteOptions]) -> Snapshot:
        """End a world's running step at its last whole round. Queued steps still run."""
        return self._execute(Command(name, "cancel", kind=worlds.KIND), **options)

    def set_cells(
        self,
        name: str,
        xy: Iterable[Sequence[int]],
        state: int = 1,
        **options: Unpack[WriteOptions],
    ) -> Snapshot:
        """Put the cells at these (x, y) in a state, as one edit. State 0 kills them."""
        fields = {"xy": xy, "state": state}
        return self._execute(Command(name, "set", fields, worlds.KIND), **options)

    def clear(
        self,
        name: str,
        box: Sequence[int] | None = None,
        *,
        outside: bool = False,
        **options: Unpack[WriteOptions],
    ) -> Snapshot:
        """Kill all of a world's cells, those in the box (x, y, width, height), or those outside."""
        fields = {"box": box, "outside": outside}
        return self._execute(Command(name, "clear", fields, worlds.KIND), **options)

    def paste(
        self,
        name: str,
        pattern: "Source",
        xy: Sequence[int] | None = None,
        *,
        advance: int = 0,
        flip: str | None = None,
        rotate: int = 0,
        mode: str = "or",
        marks: bool = False,
        **options: Unpack[WriteOptions],
    ) -> Snapshot:
        """Put a pattern into a world, with its corner at `xy`. The options are `life paste`'s.

        A `Pattern` needs no `xy`: it then stays where it is.
        """
        turning = {"advance": advance, "flip": flip, "rotate": rotate}
        fields = {"pattern": pattern, "xy": xy, **turning, "mode": mode, "marks": marks}
        return self._execute(Command(name, "paste", fields, worlds.KIND), **options)

    def set_rule(
        self, name: str, rule: str | Path, *, marks: bool = False, **options: Unpack[WriteOptions]
    ) -> Snapshot:
        """Change a world's rule from this generation on."""
        fields = {"rule": rule, "marks": marks}
        return self._execute(Command(name, "rule", fields, worlds.KIND), **options)

    def undo(self, name: str, **options: Unpack[WriteOptions]) -> Snapshot:
        """Take back a world's latest edit or step that still stands, by new events."""
        return self._execute(Command(name, "undo", kind=worlds.KIND), **options)

    def diff(
        self, a: str, b: str, *, generation: int | None = None, at_a: At = None, at_b: At = None
    ) -> Json:
        """Compare two worlds' cells: now, at one generation, or each at a version or a time."""
        from lifeservice.simulations.worlds.queries.comparison import compare

        histories = self._history(a, at_a), self._history(b, at_b)
        return compare(*histories, as_integer(generation, "generation"))

    def cells(
        self, name: str, generation: int | None = None, *, at: At = None
    ) -> "NDArray[np.bool_] | NDArray[np.uint8]":
        """Return rows by columns: the grid, or the live cells' box along an unbounded axis.

        They are booleans under a rule of two states, and else the states as `uint8`.
        """
        from lifeservice.simulations.worlds.queries.arrays import as_array

        return as_array(self._history(name, at).board(as_integer(generation, "generation")))

    def pattern(self, name: str, generation: int | None = None, *, at: At = None) -> "Pattern":
        """Return a world's cells as a `Pattern`: now, at a generation, or at a version or time."""
        from lifeservice.simulations.worlds.queries.pattern import Pattern

        history = self._history(name, at)
        board = history.board(as_integer(generation, "generation"))
        return Pattern(replace(board, reseeding=None), history.about())

    def populations(
        self,
        name: str,
        first: int | None = None,
        last: int | None = None,
        *,
        samples: int = 1000,
        every: int | None = None,
        on_progress: OnProgress | None = None,
    ) -> list[tuple[int, int]]:
        """Return generations and their populations: about `samples` of them, or every nth."""
        from lifeservice.simulations.worlds.queries.populations import populations

        span, every = (
            (as_integer(first, "first"), as_integer(last, "last")),
            as_integer(every, "every"),
        )
        return populations(self._history(name), *span, samples, every, on_progress)

    def watch(
        self, name: str, on_progress: OnProgress | None = None, *, at: At = None
    ) -> "Watcher":
        """Return a reader of a world's frames, which fetches only what is in view."""
        from lifeservice.simulations.worlds.queries.watching import Watcher

        head = self._session.head(name, worlds.KIND)
        return Watcher(self.stores, head, on_progress, self._version(head, at))

    def rules(self, rule: str | Path | None = None) -> list[Json]:
        """Return the facts of each named rule, or of the one given. It needs no server."""
        from lifecore.life.rules.description import describe_rule, named_rules
        from lifeservice.rule_files import RuleFiles

        return named_rules() if rule is None else [describe_rule(str(rule), RuleFiles())]

    def _history(self, name: str, at: At = None) -> "History":
        from lifeservice.simulations.worlds.queries.history import History

        head = self._session.head(name, worlds.KIND)
        return History(self.stores, head, version=self._version(head, at))

    def _version(self, head: Head, at: At) -> int | None:
        from lifeservice.runtime.past.history import state_at

        if at is None:
            return None
        return int(state_at(self.stores.log, head, as_moment(at)).state["version"])
