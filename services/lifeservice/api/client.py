"""The client that the command line and Python programs share."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from lifecore.errors import BadInput, LifectlError
from lifecore.names import canonical_name
from lifecore.text import quote
from lifeservice.api.connection import connect
from lifeservice.errors import Failed, NotFound, Refused, Unreachable
from lifeservice.runtime.registry import simulation_for
from lifeservice.runtime.snapshot import Snapshot, event_json, snapshot
from lifeservice.runtime.waiting import OnProgress, Waiter
from lifeservice.settings import Settings
from lifeservice.simulations.pets import requests as pets
from lifeservice.simulations.worlds import requests as worlds
from lifeservice.store.log import no_such_entity, wrong_kind
from lifeservice.store.records import Head, Json, Receipt, Request, command_id, fresh_id
from lifeservice.store.stores import Notify, Stores

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from lifeservice.runtime.verify import Difference
    from lifeservice.simulations.worlds.queries.arrays import Source

logger = logging.getLogger("lifectl")

_EVENTS_SHOWN = 20


class Client:
    """Connects at its first call, starting the private service if no URL is given.

    Modules that need a decider are imported where they are used: sending a command needs none,
    and must start quickly.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        scratch_url: str | None = None,
        home: str | Path | None = None,
        notify: Notify = logger.warning,
    ) -> None:
        self.settings = Settings.resolve(url, scratch_url, home)
        self.notify = notify
        self._stores: Stores | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._stores:
            self._stores.close()
            self._stores = None

    @property
    def stores(self) -> Stores:
        if self._stores is None:
            self._stores = connect(self.settings, self.notify)
        return self._stores

    # Writing

    def store(self, request: Request) -> Receipt:
        """Put a request in the log. Once this returns, it will take effect exactly once."""
        try:
            log = self.stores.log
        except Unreachable as error:
            error.id, error.stored = request.id, False
            raise
        try:
            return log.append(request)
        except Unreachable as error:
            error.id = request.id
            raise

    def send(self, request: Request, timeout: float | None = None) -> Snapshot:
        self.store(request)
        return self.outcome(request.id, timeout=timeout)

    def outcome(
        self, id: str, *, timeout: float | None = None, on_progress: OnProgress | None = None
    ) -> Snapshot:
        """Wait for a stored command, and return the state it led to or raise why it did not."""
        log = self.stores.log
        receipt = log.receipt(command_id(id))
        if receipt is None:
            raise NotFound(f"No command has the id {quote(id)}. It is safe to send it.", id=id)
        with _about_stored(id):
            outcome = Waiter(self.stores, self.notify, timeout, on_progress).outcome(receipt)
            for problem in outcome.rejections:
                raise (Refused if problem.status == "refused" else Failed)(problem.message)
            head = log.head(receipt.uid)
            if head is None:
                raise NotFound("The command's pet or world has been deleted.")
            before = outcome.version - min(outcome.events, _EVENTS_SHOWN)
            events = log.events(head.uid, before, outcome.version)
            return snapshot(head, outcome.version, outcome.view, events)

    def delete(self, name: str) -> None:
        head = self.find(name)
        self.stores.log.delete(head)
        with suppress(Unreachable, Failed):  # What is in scratch expires in any case.
            simulation_for(head.kind).on_delete(self.stores, head)

    def fork(
        self,
        name: str,
        new_name: str,
        *,
        at: int | None = None,
        generation: int | None = None,
        id: str | None = None,
    ) -> Snapshot:
        return self.send(self.fork_request(name, new_name, at, generation, id))

    def fork_request(
        self, name: str, new_name: str, at: int | None, generation: int | None, id: str | None
    ) -> Request:
        from lifeservice.runtime.fork import fork_request, stage_fork

        if at is not None and generation is not None:
            raise BadInput("Give a version or a generation to fork at, not both.")
        id, new_name = command_id(id), canonical_name(new_name)
        head = self.head(name, None if generation is None else worlds.KIND)
        version = head.version if at is None else at
        if head.kind == worlds.KIND:
            from lifeservice.simulations.worlds.forking import stage_world_fork

            staging, then = stage_world_fork(self.stores, head, version, generation)
            point = f"version {at} generation {generation}"
            return fork_request(id, head, new_name, staging, point, then)
        staging = stage_fork(self.stores.log, head, version)
        return fork_request(id, head, new_name, staging, f"version {at}")

    # Pets

    def new_pet(
        self,
        name: str,
        *,
        preset: str = "classic",
        id: str | None = None,
        timeout: float | None = None,
    ) -> Snapshot:
        from lifecore.pet.commands import Create
        from lifecore.pet.presets import PRESETS

        if preset not in PRESETS:
            raise BadInput(f"{quote(preset)} is not a preset. Choose from: {', '.join(PRESETS)}.")
        command = Create(rules=PRESETS[preset]).model_dump_json()
        return self.send(pets.create_request(name, command, id), timeout)

    def act(
        self,
        action: pets.Action,
        name: str | None = None,
        *,
        id: str | None = None,
        timeout: float | None = None,
    ) -> Snapshot:
        return self.send(pets.action_request(action, self.choose_pet(name, id), id), timeout)

    def choose_pet(self, name: str | None = None, id: str | None = None) -> str:
        """The pet that is meant. A repeat of `id` means the same pet as the first time."""
        if chosen := pets.named_pet(name):
            return chosen
        log = self.stores.log
        first = None if id is None else log.receipt(command_id(id))
        if first and (head := log.head(first.uid)):
            return head.name
        return pets.default_pet(log, lambda: self.heads(pets.KIND))

    # Worlds

    def new_world(
        self,
        name: str,
        pattern: "Source" = None,
        *,
        size: tuple[int, int] | None = None,
        topology: str | None = None,
        rule: str | None = None,
        density: float | None = None,
        seed: int | None = None,
        reseed: bool = False,
        id: str | None = None,
        timeout: float | None = None,
    ) -> Snapshot:
        """`pattern` is a built-in name or an apgcode, a file's bytes, an array, or None for soup.

        `size` is (width, height). The options mean what they do for `lifectl life new`.
        """
        from lifecore.life.seeding.setup import GridOptions
        from lifeservice.simulations.worlds.creation import create_request
        from lifeservice.simulations.worlds.queries.arrays import spec_for

        id, sides = command_id(id), None if size is None else "x".join(map(str, size))
        options = GridOptions(sides, topology, rule, density, seed, reseed)
        plan = spec_for(pattern, options, worlds.seed_for(id))
        for warning in plan.warnings:
            self.notify(warning)
        return self.send(create_request(self.stores, name, plan, id), timeout)

    def step(
        self,
        name: str,
        generations: int | None = None,
        *,
        until_stable: bool = False,
        id: str | None = None,
        timeout: float | None = None,
    ) -> Snapshot:
        """Advance a world on the workers: by default one generation, or until it is stable."""
        return self.send(worlds.step_request(name, generations, until_stable, id), timeout)

    def cancel(self, name: str, *, id: str | None = None, timeout: float | None = None) -> Snapshot:
        """End a world's running step at its last whole round. Queued steps still run."""
        head = self.head(name, worlds.KIND)
        return self.send(worlds.cancel_request(self.stores.log, head, id), timeout)

    def cells(self, name: str, generation: int | None = None) -> "NDArray[np.bool_]":
        """Rows by columns: the whole grid, or the live cells' box along an endless axis."""
        from lifeservice.simulations.worlds.queries.arrays import as_array
        from lifeservice.simulations.worlds.queries.history import History

        return as_array(History(self.stores, self.head(name, worlds.KIND)).board(generation))

    # Reading

    def find(self, name: str, kind: str | None = None) -> Head:
        """An entity's head as it is stored, without waiting for anything."""
        name = canonical_name(name)
        head = self.stores.log.find(name)
        if head is None or not (head.version or head.pending):
            raise no_such_entity(name, kind or "pet or world")
        if kind and head.kind != kind:
            raise wrong_kind(name, head.kind, kind)
        return head

    def head(self, name: str, kind: str | None = None) -> Head:
        """An entity's head, once it has been created and has lived the turns that are due."""
        for head in self._up_to_date([self.find(name, kind)]):
            return head
        raise no_such_entity(name, kind or "pet or world")

    def heads(self, kind: str | None = None) -> list[Head]:
        heads = [head for head in self.stores.log.heads() if kind in (None, head.kind)]
        return self._up_to_date(heads)

    def show(self, name: str, *, at: int | datetime | None = None) -> Snapshot:
        head = self.head(name)
        if at is not None:
            from lifeservice.runtime.history import state_at

            return state_at(self.stores.log, head, at)
        latest = self.stores.log.events(head.uid, head.version - 1, head.version)
        return snapshot(head, head.version, head.view, latest)

    def states(self, kind: str | None = None) -> list[Json]:
        return [snapshot(head, head.version, head.view).state for head in self.heads(kind)]

    def events(self, name: str) -> Iterator[Json]:
        head = self.head(name)
        return map(event_json, self.stores.log.events(head.uid, until=head.version))

    def commands(self, name: str) -> Iterator[Json]:
        from lifeservice.runtime.history import commands

        return commands(self.stores.log, self.find(name))

    def tail(
        self, name: str, *, first: int | None = None, follow: bool = True
    ) -> Iterator[Snapshot]:
        from lifeservice.runtime.history import tail

        head = self.head(name)
        return tail(self.stores, head, head.version if first is None else first, follow)

    def replay(
        self, name: str, *, first: int = 1, last: int | None = None, every: int | None = None
    ) -> Iterator[Snapshot]:
        from lifeservice.runtime.history import check_version, replay

        head = self.head(name)
        last = head.version if last is None else last
        check_version(head, first)
        check_version(head, last)
        return replay(self.stores, head, first, last, every)

    def verify(self, name: str) -> "Difference | None":
        from lifeservice.runtime.verify import verify

        return verify(self.stores, self.find(name))

    def _up_to_date(self, heads: list[Head]) -> list[Head]:
        log, now = self.stores.log, self.stores.log.now()
        late = [head for head in heads if head.next_tick is not None and head.next_tick <= now]
        ticks = log.append_many([Request(fresh_id(), head.name, head.kind, ()) for head in late])
        unborn = [head for head in heads if not head.version and head.pending]
        receipts = [tick for tick in ticks if isinstance(tick, Receipt)]
        receipts += [Receipt(head.uid, "main", head.answered["main"] + 1) for head in unborn]
        waiter = Waiter(self.stores, self.notify)
        for receipt in receipts:
            waiter.outcome(receipt)
        fresh = {receipt.uid: log.head(receipt.uid) for receipt in receipts}
        return [each for head in heads if (each := fresh.get(head.uid, head)) and each.version]


@contextmanager
def _about_stored(id: str) -> Iterator[None]:
    try:
        yield
    except LifectlError as error:
        error.id, error.stored = id, True
        raise
