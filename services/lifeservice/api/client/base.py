"""What every part of the client builds on: its session, and storing and awaiting commands."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Self, TypedDict, Unpack

from lifecore.errors import LifectlError
from lifecore.quantities import parse_seconds
from lifecore.text import quote
from lifeservice.api import kinds
from lifeservice.api.session import Session
from lifeservice.api.writer import Commands, Metadata, Writer
from lifeservice.errors import Conflict, Failed, NotFound, Refused, Unreachable
from lifeservice.runtime.batches import Summary, await_batch, is_stored
from lifeservice.runtime.commands import Command
from lifeservice.runtime.snapshot import Snapshot, snapshot
from lifeservice.runtime.waiting import OnProgress, deleted
from lifeservice.settings import Settings
from lifeservice.store.records import Id, Json, command_id
from lifeservice.store.stores import Notify, Stores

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


class BaseClient:
    """Connects to a store, and sends it commands."""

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
        id, waiter = command_id(id), self._session.waiter(timeout_seconds(timeout), on_progress)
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
            view = self._session.view_at(head, outcome.version)
            return snapshot(head, outcome.version, view, events, kinds.upcasters(head.kind))
        except LifectlError as error:
            error.id, error.stored = id, True
            raise

    def submit(
        self, commands: Commands, *, metadata: Metadata = None, **options: Unpack[WaitOptions]
    ) -> Summary:
        """Store many commands under one id, all or none, and wait for them."""
        id, timeout, on_progress = wait_options(**options)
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
        id, waiter = command_id(id), self._session.waiter(timeout_seconds(timeout))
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
        id, timeout, on_progress = wait_options(**options)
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


def split_options(fields: Json | None, keywords: Json) -> tuple[Json, Json]:
    options = {
        name: keywords.pop(name) for name in WriteOptions.__optional_keys__ & keywords.keys()
    }
    return {**(fields or {}), **keywords}, options


def wait_options(
    id: Id | None = None, timeout: float | None = None, on_progress: OnProgress | None = None
) -> tuple[Id | None, float | None, OnProgress | None]:
    return id, timeout_seconds(timeout), on_progress


def timeout_seconds(timeout: object) -> float | None:
    if timeout is None or isinstance(timeout, int | float):
        return timeout
    return parse_seconds(str(timeout), "timeout")
