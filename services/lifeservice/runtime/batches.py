"""Many commands under one id.

A batch is stored as parts, each an ordinary request whose id follows from the batch's. So a
submit that was cut off can be repeated: the parts already there are skipped.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

from lifecore.errors import LifectlError
from lifeservice.api.client import Client
from lifeservice.errors import NotFound
from lifeservice.runtime.waiting import OnProgress, Waiter
from lifeservice.store import keys
from lifeservice.store.log import Log, id_conflict
from lifeservice.store.records import Request

PART_SIZE = 1000
_PARTS_AT_ONCE = 16


class BatchItem(NamedTuple):
    """One command of a batch. A `name` of None is the default pet."""

    name: str | None
    kind: str
    command: str
    alone: bool = False
    """It may make its entity busy, so it cannot share a request."""
    stage: Callable[[Log], str] | None = None
    """For a command that creates its entity: stores what it needs, and returns the new uid."""


Line = tuple[int, BatchItem]


@dataclass
class Summary:
    submitted: int = 0
    applied: int = 0
    refused: int = 0
    failed: int = 0
    problems: list[tuple[int, str]] = field(default_factory=list)
    """Line numbers, each with the reason that it had no effect."""


class _Header(NamedTuple):
    fingerprint: str
    parts: int
    commands: int
    default_pet: str


@dataclass
class _Part:
    name: str
    first: BatchItem
    commands: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


def misdirected(client: Client, lines: Sequence[Line]) -> Iterator[tuple[int, str]]:
    """The lines whose entity neither exists nor is made above them, or is of another kind."""
    kinds: dict[str, str | None] = {}
    for number, order in lines:
        if order.name is None:
            continue
        if order.name not in kinds:
            head = client.stores.log.find(order.name)
            kinds[order.name] = head.kind if head and (head.version or head.pending) else None
        if kinds[order.name] is None and order.stage:
            kinds[order.name] = order.kind
        elif kinds[order.name] is None:
            yield number, f"There is no {order.kind} named {order.name}. Make it first."
        elif kinds[order.name] != order.kind:
            yield number, f"{order.name} is a {kinds[order.name]}, not a {order.kind}."


def store_batch(client: Client, id: str, lines: Sequence[Line]) -> None:
    log, fingerprint = client.stores.log, _fingerprint(lines)
    cut = cache(partial(_cut, lines))
    if not log.redis.hexists(keys.IDS, id):
        unnamed = any(order.name is None for _, order in lines)
        default_pet = client.choose_pet() if unnamed else "-"
        count = len(cut(default_pet))
        log.redis.hsetnx(keys.IDS, id, f"{fingerprint} batch {count} {len(lines)} {default_pet}")
    header = _header(log, id)
    if header is None or header.fingerprint != fingerprint:
        raise id_conflict(id)
    parts = cut(header.default_pet)
    try:
        for start in range(0, len(parts), _PARTS_AT_ONCE):
            numbered = enumerate(parts[start : start + _PARTS_AT_ONCE], start)
            requests = [_request(log, _part_id(id, index), part) for index, part in numbered]
            for result in log.append_many(requests):
                if isinstance(result, LifectlError):
                    raise result
    except LifectlError as error:
        error.id, error.stored = id, None
        raise


def is_batch(log: Log, id: str) -> bool:
    return _header(log, id) is not None


def await_batch(client: Client, id: str, timeout: float | None, on_progress: OnProgress) -> Summary:
    log, summary = client.stores.log, Summary()
    header = _header(log, id)
    assert header
    waiter = Waiter(client.stores, client.notify, timeout)
    for index in range(header.parts):
        receipt = log.receipt(_part_id(id, index))
        if receipt is None:
            advice = "Submit the same file again with the same --id to finish it."
            raise NotFound(f"Only part of this batch is stored. {advice}", id=id, stored=None)
        try:
            outcome = waiter.outcome(receipt)
        except LifectlError as error:
            error.id, error.stored = id, True
            raise
        (request,) = log.requests(*receipt[:2], after=receipt.number - 1, until=receipt.number)
        summary.submitted += len(request.commands)
        summary.refused += sum(problem.status == "refused" for problem in outcome.rejections)
        summary.failed += sum(problem.status == "failed" for problem in outcome.rejections)
        summary.problems += [
            (request.lines[each.position], each.message) for each in outcome.rejections
        ]
        on_progress({"done": summary.submitted, "total": header.commands})
    summary.applied = summary.submitted - summary.refused - summary.failed
    summary.problems.sort()
    return summary


def _cut(lines: Sequence[Line], default_pet: str) -> list[_Part]:
    """Group each entity's commands, in order, into requests of a bounded size."""
    parts: list[_Part] = []
    latest: dict[str, _Part] = {}
    for number, order in lines:
        name = order.name or default_pet
        part = latest.get(name)
        if (
            part is None
            or len(part.commands) == PART_SIZE
            or order.alone
            or order.stage
            or part.first.alone
        ):
            part = latest[name] = _Part(name, order)
            parts.append(part)
        part.commands.append(order.command)
        part.lines.append(number)
    return parts


def _request(log: Log, id: str, part: _Part) -> Request:
    new_uid = part.first.stage(log) if part.first.stage else None
    return Request(id, part.name, part.first.kind, part.commands, new_uid=new_uid, lines=part.lines)


def _part_id(id: str, index: int) -> str:
    return f"{id}\t{index}"  # No user's id holds a tab.


def _fingerprint(lines: Sequence[Line]) -> str:
    """Of the commands alone, so that a file saved again with other comments still matches."""
    digest = hashlib.blake2b(digest_size=8)
    for _, order in lines:
        digest.update(f"{order.name or ''} {order.command}\n".encode())
    return digest.hexdigest()


def _header(log: Log, id: str) -> _Header | None:
    stored: Any = log.redis.hget(keys.IDS, id)
    match (stored or b"").decode().split():
        case [fingerprint, "batch", parts, commands, default_pet]:
            return _Header(fingerprint, int(parts), int(commands), default_pet)
    return None
