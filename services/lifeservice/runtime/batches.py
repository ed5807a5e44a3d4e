"""Many commands under one id.

A batch is stored as parts, each an ordinary request whose id follows from the batch's. So a
submit that was cut off can be repeated: the parts already there are skipped.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from lifecore.errors import LifectlError
from lifeservice.errors import NotFound
from lifeservice.runtime.commands import Encoded
from lifeservice.runtime.waiting import OnProgress, Waiter
from lifeservice.store.log import FEW, Log, id_conflict, no_such_entity, pages
from lifeservice.store.receipts import NO_UID, BatchHeader, Receipt
from lifeservice.store.records import Head, Outcome, Request

PART_SIZE = 1000
_PARTS_AT_ONCE, _COMMANDS_AT_ONCE = 50, 16_000


class BatchItem(NamedTuple):
    """One command of a batch. A `name` of None stands for the batch's default entity."""

    name: str | None
    kind: str
    command: Encoded
    expected_version: int | None = None
    metadata: str = ""

    def request(
        self, log: Log, id: str, name: str, texts: Sequence[str], lines: Sequence[int] = ()
    ) -> Request:
        """Return the request that begins with this command, staging what that needs."""
        staging = self.command.stage(log) if self.command.stage else None
        return Request(
            id,
            name,
            self.kind,
            texts,
            new_uid=staging.uid if staging else None,
            staged=staging.sizes if staging else "",
            lines=lines,
            expected_version=self.expected_version,
            metadata=self.metadata,
        )


Line = tuple[int, BatchItem]


@dataclass
class Summary:
    """What came of a batch. `problems` are line numbers, each with why it had no effect."""

    id: str
    submitted: int = 0
    applied: int = 0
    refused: int = 0
    failed: int = 0
    problems: list[tuple[int, str]] = field(default_factory=list)


@dataclass
class _Part:
    name: str
    first: BatchItem
    texts: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


def store_batch(log: Log, id: str, lines: Sequence[Line], default_name: Callable[[], str]) -> None:
    """Store the parts of a batch that are not stored yet. The default entity is chosen once."""
    fingerprint, cut = _fingerprint(lines), cache(partial(_cut, lines))
    while not log.knows_id(id):  # A failover can lose the header before the replicas have it.
        uid, name = NO_UID, ""
        if any(item.name is None for _, item in lines):
            if (head := log.find(name := default_name())) is None:
                raise no_such_entity(name)
            uid = head.uid
        log.open_batch(id, BatchHeader(fingerprint, len(cut(name)), len(lines), uid))
    header = log.batch_header(id)
    if header is None or header.fingerprint != fingerprint:
        raise id_conflict(id)
    if is_stored(log, id):
        return
    parts = cut(log.name_of(header.default_uid) or "")
    if len(parts) != header.parts:
        raise id_conflict(id)  # Other metadata, or a rename, has moved the cuts between the parts.
    try:
        for group in _groups(parts):
            requests = [
                part.first.request(log, _part_id(id, index), part.name, part.texts, part.lines)
                for index, part in group
            ]
            for result in log.append_many(requests, len(parts) > FEW):
                if isinstance(result, LifectlError):
                    raise result
    except LifectlError as error:
        error.id, error.stored = id, None
        raise


def is_stored(log: Log, id: str) -> bool | None:
    """Return whether a command or a batch is in the log, or None if only part of a batch is."""
    if (header := log.batch_header(id)) is None:
        return log.knows_id(id)
    return True if not header.parts or log.knows_id(_part_id(id, header.parts - 1)) else None


def entities_of(log: Log, id: str) -> Iterator[Head]:
    """Yield the entities that a command or a batch was stored for, as far as they still exist."""
    header = log.batch_header(id)
    ids = [_part_id(id, index) for index in range(header.parts)] if header else [id]
    yield from log.heads_of(list({receipt.uid for receipt in log.receipts(ids) if receipt}))


def await_batch(
    log: Log, waiter: Waiter, id: str, header: BatchHeader, on_progress: OnProgress | None
) -> Summary:
    """Wait for every part of a batch, and add their outcomes up."""
    summary = Summary(id, header.commands)
    for done, (receipt, outcome) in enumerate(_outcomes(log, waiter, id, header.parts), 1):
        if outcome.rejections:
            (request,) = log.requests(*receipt[:2], after=receipt.number - 1, until=receipt.number)
        for rejection in outcome.rejections:
            summary.refused += rejection.status != "failed"
            summary.failed += rejection.status == "failed"
            summary.problems.append((request.lines[rejection.position], rejection.message))
        if on_progress:
            on_progress({"done": header.commands * done // header.parts, "total": header.commands})
    summary.applied = summary.submitted - summary.refused - summary.failed
    summary.problems.sort()
    return summary


def _outcomes(log: Log, waiter: Waiter, id: str, parts: int) -> Iterator[tuple[Receipt, Outcome]]:
    """Yield each part's outcome in turn. They are read in pages, of a hundredth at most."""
    if not is_stored(log, id):
        advice = "Submit the same file again with the same --id to finish it."
        raise NotFound(f"Only part of this batch is stored. {advice}", id=id, stored=None)
    try:
        for indexes in pages(range(parts), min(parts // 100 + 1, _PARTS_AT_ONCE)):
            receipts = list(filter(None, log.receipts([_part_id(id, index) for index in indexes])))
            waiter.outcome(receipts[-1])  # Then most of the others are there too.
            for receipt, outcome in zip(receipts, log.outcomes_of(receipts), strict=True):
                yield receipt, outcome or waiter.outcome(receipt)
    except LifectlError as error:
        error.id, error.stored = id, True
        raise


def _groups(parts: Sequence[_Part]) -> Iterator[list[tuple[int, _Part]]]:
    """Yield the numbered parts, as many at a time as the server can store without a stall."""
    group, commands = [], 0
    for index, part in enumerate(parts):
        group.append((index, part))
        commands += len(part.texts)
        if len(group) == _PARTS_AT_ONCE or commands >= _COMMANDS_AT_ONCE or index == len(parts) - 1:
            yield group
            group, commands = [], 0


def _cut(lines: Sequence[Line], default_name: str) -> list[_Part]:
    """Group each entity's commands, in order, into requests of a bounded size."""
    parts: list[_Part] = []
    open_parts: dict[str, _Part | None] = {}
    for number, item in lines:
        given_name, _, command, expected_version, metadata = item
        name, is_alone = given_name or default_name, command.alone or expected_version is not None
        part = None if is_alone or command.stage else open_parts.get(name)
        if part is None or len(part.texts) == PART_SIZE or part.first.metadata != metadata:
            parts.append(part := _Part(name, item))
            open_parts[name] = None if is_alone else part
        part.texts.append(command.text)
        part.lines.append(number)
    return parts


def _part_id(id: str, index: int) -> str:
    return f"{id}\t{index}"  # No user's id holds a tab.


def _fingerprint(lines: Sequence[Line]) -> str:
    """Hash the commands alone, so that a file saved again with other comments still matches."""
    digest = hashlib.blake2b(digest_size=8)
    for _, item in lines:
        expected = "" if item.expected_version is None else f" {item.expected_version}"
        digest.update(f"{item.name or ''} {item.command.text}{expected}\n".encode())
    return digest.hexdigest()
