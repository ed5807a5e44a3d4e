"""The client's methods for soup searches."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from lifeservice.api.client.base import BaseClient, WriteOptions
from lifeservice.runtime.commands import NEW, Command
from lifeservice.runtime.snapshot import Snapshot
from lifeservice.store.records import Json

if TYPE_CHECKING:
    from lifeservice.simulations.worlds.queries.pattern import Pattern

_KIND = "search"


class SearchMethods(BaseClient):
    def new_search(
        self,
        name: str,
        *,
        rule: str | None = None,
        symmetry: str | None = None,
        root: str | None = None,
        patterns: "Path | bytes | str | Iterable[Pattern | str] | None" = None,
        **options: Unpack[WriteOptions],
    ) -> Snapshot:
        """Make a search of soups, or of patterns: a file's `Path`, RLE text, or `Pattern`s."""
        fields = {"rule": rule, "symmetry": symmetry, "root": root, "patterns": patterns}
        return self._execute(Command(name, NEW, fields, _KIND), **options)

    def run_search(
        self, name: str, soups: int | None = None, **options: Unpack[WriteOptions]
    ) -> Snapshot:
        """Take that many more soups on the workers: by default 10,000, or all patterns left."""
        return self._execute(Command(name, "run", {"soups": soups}, _KIND), **options)

    def cancel_search(self, name: str, **options: Unpack[WriteOptions]) -> Snapshot:
        """End a search's run. It keeps the soups that have been counted, and can go on."""
        return self._execute(Command(name, "cancel", kind=_KIND), **options)

    def search_objects(self, name: str) -> list[Json]:
        """Return what a search has found, the commonest first, with names and frequencies."""
        from lifecore.search.objects import listed

        return listed(self._session.head(name, _KIND).view)
