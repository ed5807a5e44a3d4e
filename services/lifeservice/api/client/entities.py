"""The client's methods for entities of any kind."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Unpack

from lifecore.errors import BadInput
from lifecore.names import canonical_name
from lifecore.quantities import as_count, as_integer
from lifeservice.api import deletion, kinds
from lifeservice.api.client.base import BaseClient, WaitOptions, split_options, wait_options
from lifeservice.api.filters import Names, Time, feed_filter
from lifeservice.last_seen import LastSeen
from lifeservice.runtime.commands import NEW, Command
from lifeservice.runtime.feed import entity_events
from lifeservice.runtime.past.moments import as_moment
from lifeservice.runtime.snapshot import Entity, Snapshot, snapshot
from lifeservice.runtime.waiting import OnProgress
from lifeservice.simulations.worlds import commands as worlds
from lifeservice.store.records import Id, Json, Request

if TYPE_CHECKING:
    from lifeservice.runtime.past.verify import Difference


class EntityMethods(BaseClient):
    def kinds(self) -> list[Json]:
        """Describe the installed simulations and their commands. It needs no server."""
        return kinds.listing()

    def new(self, kind: str, name: str, fields: Json | None = None, /, **more: Any) -> Snapshot:
        """Create an entity of any kind. Keywords are the write options, and else more fields."""
        fields, options = split_options(fields, more)
        return self._execute(Command(name, NEW, fields, kind), **options)

    def send(self, name: str, command: str, fields: Json | None = None, /, **more: Any) -> Snapshot:
        """Send an entity one of its kind's public commands. The keywords are as for `new`."""
        fields, options = split_options(fields, more)
        return self._execute(Command(canonical_name(name), command, fields), **options)

    def rename(self, name: str, new_name: str) -> Entity:
        """Give an entity another name. It keeps its uid and its history."""
        new_name, log = canonical_name(new_name), self._writer.writable_stores().log
        log.rename(head := self._session.find(name), new_name)
        LastSeen.by_user(self.settings.home, self.settings.url).rename(head.name, new_name)
        return Entity.of(replace(head, name=new_name), log.name_of(head.parent))

    def fork(
        self,
        name: str,
        new_name: str,
        *,
        at: int | datetime | str | None = None,
        generation: int | None = None,
        **options: Unpack[WaitOptions],
    ) -> Snapshot:
        """Make a new entity with the same past, up to a version or a world's generation."""
        id, timeout, on_progress = wait_options(**options)
        id = self.store_fork(name, new_name, at=at, generation=generation, id=id)
        return self._await_stored(id, timeout, on_progress)

    def store_fork(
        self,
        name: str,
        new_name: str,
        *,
        at: int | datetime | str | None = None,
        generation: int | None = None,
        id: Id | None = None,
    ) -> str:
        """Store a fork, and return its id without waiting."""
        if at is not None and generation is not None:
            raise BadInput("Give a version or a generation to fork at, not both.")
        point = None if at is None else as_moment(at), as_integer(generation, "generation")
        build = partial(self._fork_request, name, canonical_name(new_name), *point)
        return self._writer.store_request(build, id)

    def _fork_request(
        self, name: str, new_name: str, at: int | datetime | None, generation: int | None, id: str
    ) -> Request:
        from lifeservice.runtime.past.fork import fork_request

        head = self._session.head(name, None if generation is None else worlds.KIND)
        return fork_request(self._writer.writable_stores(), head, new_name, at, generation, id)

    def delete(self, name: str) -> None:
        """Remove an entity and its history. Only hashes of its name and its ids remain."""
        deletion.delete(self._session, name)

    def entity(self, name: str, kind: str | None = None) -> Entity:
        """Return an entity as it is stored now, without waiting for any worker."""
        head = self._session.find(name, kind)
        return Entity.of(head, self._session.stores_as_found.log.name_of(head.parent))

    def entities(self, kind: str | None = None, *, up_to_date: bool = False) -> Iterator[Entity]:
        """Yield every entity, or those of a kind, by name. `up_to_date` waits for due ticks."""
        log = self.stores.log
        if kind is not None and not log.has_any(kind):
            kinds.check_kind(kind)
        heads, name_of = (
            self._session.heads(kind) if up_to_date else log.heads(kind),
            cache(log.name_of),
        )
        return (Entity.of(head, name_of(head.parent)) for head in heads if head.exists)

    def names(self, kind: str | None = None, prefix: str = "") -> list[str]:
        """Return up to 5,000 names that begin with `prefix`, of any kind or of one, in order."""
        if kind is not None:
            kinds.check_kind(kind)
        return self.stores.log.names(kind, prefix)

    def show(
        self,
        name: str,
        *,
        at: int | datetime | str | None = None,
        kind: str | None = None,
        events: int = 1,
    ) -> Snapshot:
        """Return an entity at a version or a time, or else now, with that many latest events."""
        if at is not None:
            from lifeservice.runtime.past.history import state_at

            moment, head = as_moment(at), self._session.head(name, kind)
            return state_at(self.stores.log, head, moment)
        head = self._session.head(name, kind)
        latest = self.stores.log.events(head.uid, max(head.version - events, 0), head.version)
        return snapshot(head, head.version, head.view, latest, kinds.upcasters(head.kind))

    def states(self, kind: str | None = None) -> list[Json]:
        """Return the state of every entity, or of those of a kind, by name."""
        return [snapshot(head, head.version, head.view).state for head in self._session.heads(kind)]

    def events(
        self, name: str, *, type: Names = None, since: Time = None, until: Time = None
    ) -> Iterator[Json]:
        """Yield an entity's events. Those that a fork copied name its parent."""
        wanted, head = (
            feed_filter(self._session, None, type, None, since, until),
            self._session.head(name),
        )
        return entity_events(self.stores.log, head, wanted, cache(kinds.upcasters))

    def commands(self, name: str) -> Iterator[Json]:
        """Yield the commands that an entity was sent, with what became of each."""
        from lifeservice.runtime.past.history import commands

        head = self._session.find(name)
        return commands(self.stores.log, head)

    def tail(
        self, name: str, *, first: int | None = None, follow: bool = True
    ) -> Iterator[Snapshot]:
        """Yield an entity's state now, or from version `first`, and again at each new event."""
        from lifeservice.runtime.past.history import tail

        first, head = as_integer(first, "first"), self._session.head(name)
        return tail(self.stores, head, head.version if first is None else first, follow)

    def replay(
        self, name: str, *, first: int = 1, last: int | None = None, every: int | None = None
    ) -> Iterator[Snapshot]:
        """Fold an entity from its first event, using no cache, and yield the states asked for."""
        from lifeservice.runtime.past.history import check_version, replay

        every, head = as_count(every, "every"), self._session.head(name)
        last = head.version if last is None else last
        check_version(head, first)
        check_version(head, last)
        return replay(self.stores, head, first, last, every)

    def verify(self, name: str, *, on_progress: OnProgress | None = None) -> "Difference | None":
        """Compute an entity again, and return the first difference from what is stored."""
        from lifeservice.runtime.past.verify import verify

        return verify(self.stores, self._session.find(name), on_progress)
