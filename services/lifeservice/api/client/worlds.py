"""The client's methods for worlds."""

from typing import TYPE_CHECKING, Unpack

from lifecore.quantities import as_integer
from lifeservice.api.client.base import BaseClient, WriteOptions
from lifeservice.runtime.commands import NEW, Command
from lifeservice.runtime.snapshot import Snapshot
from lifeservice.runtime.waiting import OnProgress
from lifeservice.simulations.worlds import commands as worlds

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from lifeservice.simulations.worlds.queries.arrays import Source
    from lifeservice.simulations.worlds.queries.watching import Watcher


class WorldMethods(BaseClient):
    def new_world(
        self,
        name: str,
        pattern: "Source" = None,
        *,
        size: tuple[int, int] | str | None = None,
        topology: str | None = None,
        rule: str | None = None,
        density: float | None = None,
        seed: int | None = None,
        reseed: bool = False,
        **options: Unpack[WriteOptions],
    ) -> Snapshot:
        """Make a world from a pattern, or a soup. The options are those of `lifectl life new`.

        A pattern is a built-in name, an apgcode, a file's `Path` or bytes, or an array.
        """
        grid = {"size": size, "topology": topology, "rule": rule}
        fields = {"pattern": pattern, **grid, "random": density, "seed": seed, "reseed": reseed}
        return self._execute(Command(name, NEW, fields, worlds.KIND), **options)

    def step(
        self,
        name: str,
        generations: int | None = None,
        *,
        until_stable: bool = False,
        **options: Unpack[WriteOptions],
    ) -> Snapshot:
        """Advance a world on the workers: by default one generation, or until it is stable."""
        fields = {"generations": generations, "until_stable": until_stable}
        return self._execute(Command(name, "step", fields, worlds.KIND), **options)

    def cancel(self, name: str, **options: Unpack[WriteOptions]) -> Snapshot:
        """End a world's running step at its last whole round. Queued steps still run."""
        return self._execute(Command(name, "cancel", kind=worlds.KIND), **options)

    def cells(self, name: str, generation: int | None = None) -> "NDArray[np.bool_]":
        """Return rows by columns: the grid, or the live cells' box along an unbounded axis."""
        from lifeservice.simulations.worlds.queries.arrays import as_array

        return as_array(self.watch(name).history.board(as_integer(generation, "generation")))

    def watch(self, name: str, on_progress: OnProgress | None = None) -> "Watcher":
        """Return a reader of a world's frames, which fetches only what is in view."""
        from lifeservice.simulations.worlds.queries.watching import Watcher

        head = self._session.head(name, worlds.KIND)
        return Watcher(self.stores, head, on_progress)
