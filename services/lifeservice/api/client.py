"""The client that the command line and Python programs share."""

import logging
from collections.abc import Generator, Iterator
from dataclasses import asdict, replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self, TypedDict, Unpack

from lifecore.errors import BadInput, LifectlError
from lifecore.names import canonical_name
from lifecore.quantities import as_count, as_integer, parse_seconds
from lifecore.text import quote
from lifeservice.api import deletion, kinds, projections
from lifeservice.api.filters import Names, Time, feed_filter
from lifeservice.api.projections import ProjectionView
from lifeservice.api.session import Session
from lifeservice.api.writer import Commands, Metadata, Writer
from lifeservice.errors import Conflict, Failed, NotFound, Refused, Unreachable
from lifeservice.runtime.batches import Summary, await_batch, is_stored
from lifeservice.runtime.commands import NEW, Command
from lifeservice.runtime.feed import FeedReader, entity_events
from lifeservice.runtime.past.moments import as_moment
from lifeservice.runtime.snapshot import Entity, Snapshot, snapshot
from lifeservice.runtime.waiting import OnProgress, deleted
from lifeservice.settings import Settings
from lifeservice.simulations.pets import commands as pets
from lifeservice.simulations.worlds import commands as worlds
from lifeservice.store.records import Id, Json, Request, command_id
from lifeservice.store.stores import Notify, Stores
from lifeservice.store.subscriptions import Subscription

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from lifeservice.runtime.past.verify import Difference
    from lifeservice.simulations.worlds.queries.arrays import Source
    from lifeservice.simulations.worlds.queries.watching import Watcher

logger = logging.getLogger("lifectl")

_EVENTS_SHOWN = 20
_ERRORS = {"refused": Refused, "conflict": Conflict, "failed": Failed}


class WaitOptions(TypedDict, total=False):
    id: Id | None
    timeout: float | None
    on_progress: OnProgress | None


class WriteOptions(WaitOptions, total=False):
    expected_version: int | None
    metadata: Metadata


class Client:
    """A client of one store. It connects at its first call, and threads may share it.

    With no URL it starts the private service. Modules that need a decider or NumPy are imported
    where they are used: sending a command needs neither, and must start quickly.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        scratch_url: str | None = None,
        home: str | Path | None = None,
        notify: Notify = logger.warning,
        on_migration: OnProgress | None = None,
    ) -> None:
        self._session = Session(Settings.resolve(url, scratch_url, home), notify, on_migration)
        self._writer = Writer(self._session)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Disconnect, which also ends any thread's `tail`. The next call connects again."""
        self._session.close()

    @property
    def stores(self) -> Stores:
        """The servers themselves. This is not public."""
        return self._session.stores

    @property
    def settings(self) -> Settings:
        return self._session.settings

    # Any command

    def new_id(self) -> str:
        """Return an id for a command that has not been sent yet."""
        return self._writer.new_id()

    def store(self, command: Command, *, id: Id | None = None) -> str:
        """Put a command in the log, and return its id. It will take effect exactly once."""
        return self._writer.store(command, id)

    def is_stored(self, id: Id) -> bool | None:
        """Return whether a command or a batch is in the log, or None if only part of a batch is."""
        return is_stored(self.stores.log, command_id(id))

    def outcome(
        self, id: Id, *, timeout: float | None = None, on_progress: OnProgress | None = None
    ) -> Snapshot:
        """Wait for a stored command, and return the state it led to or raise why it did not."""
        id, waiter = command_id(id), self._session.waiter(_seconds(timeout), on_progress)
        log = self.stores.log
        receipt = log.receipt(id)
        if receipt is None:
            raise NotFound(f"No command has the id {quote(id)}. It is safe to send it.", id=id)
        try:
            outcome = waiter.outcome(receipt)
            for rejection in outcome.rejections:
                raise _ERRORS[rejection.status](rejection.message)
            if (head := log.head(receipt.uid)) is None:
                raise deleted()
            before = outcome.version - min(outcome.events, _EVENTS_SHOWN)
            events = log.events(head.uid, before, outcome.version)
            view = outcome.view or self._session.view_at(head, outcome.version)
            return snapshot(head, outcome.version, view, events, kinds.upcasters(head.kind))
        except LifectlError as error:
            error.id, error.stored = id, True
            raise

    def submit(
        self, commands: Commands, *, metadata: Metadata = None, **options: Unpack[WaitOptions]
    ) -> Summary:
        """Store many commands under one id, all or none, and wait for them."""
        id, timeout, on_progress = _wait_options(**options)
        id = self.store_batch(commands, id=id, metadata=metadata)
        summary = self.summary(id, timeout=timeout, on_progress=on_progress)
        assert summary
        return summary

    def store_batch(
        self, commands: Commands, *, id: Id | None = None, metadata: Metadata = None
    ) -> str:
        """Store many commands under one id, and return it without waiting."""
        return self._writer.store_batch(commands, id, metadata)

    def check_batch(self, commands: Commands) -> list[tuple[int, str]]:
        """Return the number and the fault of each command that `store_batch` would refuse."""
        return self._writer.check(commands, command_id(None))[1]

    def summary(
        self, id: Id, *, timeout: float | None = None, on_progress: OnProgress | None = None
    ) -> Summary | None:
        """Wait for a stored batch and return what came of it, or None if the id is no batch's."""
        id, waiter = command_id(id), self._session.waiter(_seconds(timeout))
        header = self.stores.log.batch_header(id)
        return header and await_batch(self.stores.log, waiter, id, header, on_progress)

    def _execute(
        self,
        command: Command,
        *,
        expected_version: int | None = None,
        metadata: Metadata = None,
        **options: Unpack[WaitOptions],
    ) -> Snapshot:
        id, timeout, on_progress = _wait_options(**options)
        command = replace(command, expected_version=expected_version, metadata=metadata)
        return self._await_stored(self.store(command, id=id), timeout, on_progress)

    def _await_stored(
        self, id: str, timeout: float | None, on_progress: OnProgress | None
    ) -> Snapshot:
        try:
            return self.outcome(id, timeout=timeout, on_progress=on_progress)
        except Unreachable as error:
            error.id, error.stored = id, True
            raise

    # Any entity

    def kinds(self) -> list[Json]:
        """Describe the installed simulations and their commands. It needs no server."""
        return kinds.listing()

    def new(self, kind: str, name: str, fields: Json | None = None, /, **more: Any) -> Snapshot:
        """Create an entity of any kind. Keywords are the write options, and else more fields."""
        fields, options = _split_options(fields, more)
        return self._execute(Command(name, NEW, fields, kind), **options)

    def send(self, name: str, command: str, fields: Json | None = None, /, **more: Any) -> Snapshot:
        """Send an entity one of its kind's public commands. The keywords are as for `new`."""
        fields, options = _split_options(fields, more)
        return self._execute(Command(canonical_name(name), command, fields), **options)

    def rename(self, name: str, new_name: str) -> Entity:
        """Give an entity another name. It keeps its uid and its history."""
        new_name, log = canonical_name(new_name), self._writer.writable_stores().log
        log.rename(head := self._session.find(name), new_name)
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
        id, timeout, on_progress = _wait_options(**options)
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

    # The feed

    def position(self) -> int:
        """Return the feed's last position, which is at or after that of every outcome so far."""
        return self.stores.log.feed.end()

    def all_events(
        self,
        after: int = 0,
        *,
        kind: Names = None,
        type: Names = None,
        name: str | None = None,
        since: Time = None,
        until: Time = None,
        follow: bool = False,
    ) -> Generator[Json, None, None]:
        """Yield the records after a position, in commit order. `follow` waits for new ones."""
        after = as_count(after, "after") or 0
        reader = self._feed_reader(kind, type, name, since, until)
        return reader.read(after, self.stores.log.feed.check_position(after), follow)

    def subscribe(
        self,
        name: str,
        *,
        after: int | None = None,
        kind: Names = None,
        type: Names = None,
        entity: str | None = None,
        since: Time = None,
        until: Time = None,
        follow: bool = True,
    ) -> Generator[Json, None, None]:
        """Yield the records after a named place, which `after` moves: in order, at least once.

        A record counts as taken when the next is asked for. One reader at a time is active.
        """
        name, after = canonical_name(name), as_count(after, "after")
        reader, log = self._feed_reader(kind, type, entity, since, until), self.stores.log
        log.feed.check_position(after or 0)
        self._session.subscriptions.add(subscription := Subscription(log.redis, name))
        return reader.subscribe(subscription, after, follow)

    def _feed_reader(self, *filters: Any) -> FeedReader:
        wanted = feed_filter(self._session, *filters)
        return FeedReader(self.stores, wanted, cache(kinds.upcasters), self._session.notify)

    def projections(self) -> list[Json]:
        """Return how far each projection has come, and why any has stopped."""
        return projections.listing(self._session)

    def projection(
        self,
        name: str,
        key: str | None = None,
        *,
        position: int | None = None,
        timeout: float | None = None,
    ) -> ProjectionView:
        """Return a projection's documents, or just one, once it has counted up to `position`."""
        return projections.read(
            self._session, name, key, as_count(position, "position"), _seconds(timeout)
        )

    def rebuild(
        self,
        name: str,
        *,
        wait: bool = True,
        timeout: float | None = None,
        on_progress: OnProgress | None = None,
    ) -> Json:
        """Have a projection folded again from the start. The old documents are served meanwhile."""
        return projections.rebuild(self._session, name, wait, _seconds(timeout), on_progress)

    # Pets

    def new_pet(
        self,
        name: str,
        *,
        preset: str = "classic",
        rules: pets.RulesSource | None = None,
        tick: pets.Duration | None = None,
        **options: Unpack[WriteOptions],
    ) -> Snapshot:
        """Lay an egg. `rules` changes the preset, and `tick` makes it live in real time."""
        fields = {"preset": preset, "rules": rules, "tick": tick}
        return self._execute(Command(name, NEW, fields, pets.KIND), **options)

    def act(
        self, action: pets.Action, name: str | None = None, **options: Unpack[WriteOptions]
    ) -> Snapshot:
        """Have a pet, or the default pet, take an action."""
        return self._execute(Command(name, action, kind=pets.KIND), **options)

    def default_pet(self) -> str:
        """Return LIFECTL_PET, else the only living pet, else the last to die, else a new egg."""
        return self._writer.default_pet()

    def hint(self, name: str | None = None) -> Json:
        """Search ahead for a pet's best next action."""
        from lifecore.pet.hint import hint
        from lifeservice.runtime.fold import current_state

        head = self._session.head(self.default_pet() if name is None else name, pets.KIND)
        pet = current_state(self.stores.log, head)
        if pet.stage == "dead":
            raise Refused(f"{head.name} is dead. Start again with a new egg: lifectl pet new NAME")
        return {"name": head.name, "version": head.version, **asdict(hint(pet))}

    # Worlds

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

    # The service

    def status(self, *, largest: int = 5) -> Json:
        """Return the service's health and that many of its largest entities. It starts nothing."""
        from lifeservice.api.status import status

        return status(self.settings, as_count(largest, "largest") or 0)

    def metrics(self) -> str:
        """Return the service's metrics, in Prometheus's text format. It starts nothing."""
        from lifeservice.api.metrics import metrics

        return metrics(self.settings)

    def up(self, workers: int | None = None) -> None:
        """Start or resize the private service, and return when its workers are ready."""
        from lifeservice.api.control import up

        up(self._session, as_integer(workers, "workers"))

    def down(self) -> bool:
        """Stop the private service, and return whether it was running."""
        from lifeservice.api.control import down

        self.close()
        return down(self._session)

    def work(self, workers: int | None = None) -> None:
        """Run a command worker and that many step workers, until SIGTERM or SIGINT."""
        from lifeservice.api.control import work

        work(self._session, as_integer(workers, "workers"))

    def backup(self, file: str | Path | BinaryIO) -> Json:
        """Write the whole store as it is now, and return its numbers of `entities` and `events`."""
        from lifeservice.api.backups import save

        return save(lambda: self._session.stores_as_found.log, file)

    def restore(
        self, file: str | Path | BinaryIO, *, on_progress: OnProgress | None = None
    ) -> Json:
        """Bring back a backup, whole or not at all, and return its `entities` and `events`."""
        from lifeservice.api.backups import load

        return load(
            lambda: self._writer.writable_stores().log, file, self._session.notify, on_progress
        )


def _split_options(fields: Json | None, keywords: Json) -> tuple[Json, Json]:
    options = {
        name: keywords.pop(name) for name in WriteOptions.__optional_keys__ & keywords.keys()
    }
    return {**(fields or {}), **keywords}, options


def _wait_options(
    id: Id | None = None, timeout: float | None = None, on_progress: OnProgress | None = None
) -> tuple[Id | None, float | None, OnProgress | None]:
    return id, _seconds(timeout), on_progress


def _seconds(timeout: object) -> float | None:
    if timeout is None or isinstance(timeout, int | float):
        return timeout
    return parse_seconds(str(timeout), "timeout")
