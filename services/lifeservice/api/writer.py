"""Storing commands, and telling truly whether each was stored."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any
from unicodedata import normalize

from lifecore.command_lines import MAX_BAD_LINES
from lifecore.errors import BadCommands, BadInput, LifectlError
from lifecore.names import canonical_name
from lifecore.quantities import as_count
from lifeservice.api.kinds import check_kind, client_side
from lifeservice.api.session import Session
from lifeservice.errors import NotFound, Unreachable
from lifeservice.runtime.batches import BatchItem, Line, entities_of, is_stored, store_batch
from lifeservice.runtime.commands import NEW, Command, Context, Encoded, encode, encode_metadata
from lifeservice.simulations.pets import commands as pets
from lifeservice.simulations.pets.default import chosen_in_environment, default_pet
from lifeservice.store.records import Id, Request, command_id, fresh_id
from lifeservice.store.stores import Stores

Commands = Iterable[Command] | Mapping[int, Command]
"""A batch: numbered from 1, or by the mapping's keys."""
Metadata = Mapping[str, Any] | None


class Writer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._unsent: set[str] = set()

    def new_id(self) -> str:
        """Return an id that is known not to be in the log, until it is first sent."""
        self._unsent.add(id := fresh_id())
        return id

    def store(self, command: Command, id: Id | None) -> str:
        """Put one command in the log, and return its id."""
        return self.store_request(partial(self._request, command), id)

    def store_request(self, build: Callable[[str], Request], id: Id | None) -> str:
        """Put in the log the request that `build` makes for an id, and return the id."""
        with self._sending(id) as id:
            with _before_sending():
                request, log = build(id), self.writable_stores().log
                self._session.want_plug_in(request.kind)
            try:
                log.append(request)
            except Unreachable as error:
                # A server that takes no writes can still tell that this is a repeat.
                if error.stored is None or not log.has_stored(request):
                    raise
        return id

    def store_batch(self, commands: Commands, id: Id | None, metadata: Metadata) -> str:
        """Check every command, then put them all in the log, and return the batch's id."""
        with self._sending(id) as id:
            with _before_sending():
                lines, problems = self.check(commands, id, metadata)
                if problems:
                    raise BadCommands(problems)
                log = self.writable_stores().log
                for kind in {item.kind for _, item in lines}:
                    self._session.want_plug_in(kind)
            store_batch(log, id, lines, self.default_pet)
        return id

    def check(
        self, commands: Commands, id: str, metadata: Metadata = None
    ) -> tuple[list[Line], list[tuple[int, str]]]:
        """Encode a batch. Return its good lines, and why each of the others cannot be stored."""
        numbered = commands if isinstance(commands, Mapping) else dict(enumerate(commands, 1))
        checker = _BatchChecker(self, self._session, id, metadata)
        checker.look_up(numbered.values())
        lines: list[Line] = []
        problems: list[tuple[int, str]] = []
        for number, command in numbered.items():
            try:
                lines.append((number, checker.item(command)))
            except BadInput as error:
                problems.append((number, error.message))
                if len(problems) == MAX_BAD_LINES:
                    break
        return lines, problems

    def default_pet(self, id: str | None = None) -> str:
        """Return the pet that is meant when none is named. A repeat of `id` means the same one."""
        if chosen := chosen_in_environment():
            return chosen
        stores = self._session.stores
        first = None if id is None else stores.log.receipt(id)
        if first and (head := stores.log.head(first.uid)):
            return head.name
        return default_pet(stores, self._session.up_to_date)

    def writable_stores(self) -> Stores:
        self._session.stores.check_writable()
        return self._session.stores

    def encode(
        self, command: Command, kind: str, name: str | None, id: str, in_batch: bool
    ) -> Encoded | Request:
        context = Context(
            name or "", id, in_batch, self.writable_stores, self._session.notify, command.read_file
        )
        return encode(client_side(kind).commands, kind, command, context)

    def _request(self, command: Command, id: str) -> Request:
        name, kind = _target(command)
        kind, options = kind or self._kind_of(name or "", id), _options(command)
        # Before the pet is chosen, which may lay an egg.
        encoded = self.encode(command, kind, name, id, in_batch=False)
        if isinstance(encoded, Request):
            return replace(encoded, expected_version=options[0], metadata=options[1])
        name, log = name or self.default_pet(id), self.writable_stores().log
        request = BatchItem(name, kind, encoded, *options).request(log, id, name, [encoded.text])
        return replace(request, only_new=encoded.only_new)

    def _kind_of(self, name: str, id: str) -> str:
        try:
            return self._session.find(name).kind
        except NotFound:
            for head in entities_of(self._session.stores.log, id):  # A repeat, after a rename.
                return head.kind
            raise

    @contextmanager
    def _sending(self, key: Id | None) -> Iterator[str]:
        """Yield the id to send under, and make `stored` true of it in a server's errors."""
        id = command_id(key)
        is_new = key is None or id in self._unsent
        self._unsent.discard(id)
        try:
            yield id
        except Unreachable as error:
            error.id = id
            if error.stored is False and not is_new:
                error.stored = self._was_stored_earlier(id)
            raise

    def _was_stored_earlier(self, id: str) -> bool | None:
        if self._session.is_connected:
            with suppress(LifectlError):
                return is_stored(self._session.stores.log, id)
        return None


class _BatchChecker:
    """Encodes a batch's commands in order, keeping track of the entities that they create."""

    def __init__(self, writer: Writer, session: Session, id: str, metadata: Metadata) -> None:
        encode_metadata(metadata)
        self._writer, self._session, self._id, self._metadata = writer, session, id, metadata
        self._stored: dict[str, str] = {}
        self._kinds: dict[str, str | None] = {}
        # Long files repeat themselves. Holding the command keeps its address from being reused.
        self._seen: dict[int, tuple[Command, BatchItem]] = {}

    def look_up(self, commands: Iterable[Command]) -> None:
        """Find out together what the names stand for. With no name, no server is needed."""
        given = (getattr(command, "name", None) for command in commands)
        if names := {name for name in given if isinstance(name, str)}:
            canonical = [normalize("NFC", name) for name in names if name.isprintable()]
            self._stored = self._session.stores.log.kinds_by_name(canonical)

    def item(self, command: Command) -> BatchItem:
        if seen := self._seen.get(id(command)):
            return seen[1]
        name, kind = _target(command)
        if name is not None:
            kind = self._kind_of(name, kind, creates=command.verb == NEW)
        assert kind
        encoded = self._writer.encode(command, kind, name, f"{self._id}\t{name}", in_batch=True)
        assert isinstance(encoded, Encoded)
        expected, metadata = _options(command, self._metadata)
        if encoded.only_new and expected is None:
            expected = 0  # One line's refusal must not stop the rest from being stored.
        item = BatchItem(name, kind, encoded, expected, metadata)
        self._seen[id(command)] = command, item
        return item

    @cached_property
    def _former_kinds(self) -> dict[str, str]:
        """For a repeat: the kinds under the names that its entities have since given up."""
        log = self._session.stores.log
        heads = entities_of(log, self._id)
        return {name: head.kind for head in heads for name in log.former_names(head.uid)}

    def _kind_of(self, name: str, expected: str | None, creates: bool) -> str:
        if name not in self._kinds:
            self._kinds[name] = self._stored.get(name) or self._former_kinds.get(name)
        if creates and self._kinds[name] is None:
            self._kinds[name] = expected
        kind = self._kinds[name]
        if kind is None:
            raise BadInput(f"There is no {expected or 'entity'} named {name}. Make it first.")
        if expected not in (None, kind):
            raise BadInput(f"{name} is a {kind}, not a {expected}.")
        return kind


def _target(command: Command) -> tuple[str | None, str | None]:
    """Return the command's name and kind, as far as it gives them."""
    if not isinstance(command, Command):
        raise BadInput(f"A command must be a lifeservice.Command, not a {type(command).__name__}.")
    if command.verb == NEW and None in (command.name, command.kind):
        raise BadInput('A "new" command needs a name and a kind.')
    if command.kind is not None:
        check_kind(command.kind)
    if command.name is None:
        return None, pets.KIND
    return canonical_name(command.name), command.kind


def _options(command: Command, shared: Metadata = None) -> tuple[int | None, str]:
    """Return a command's expected version, and its metadata as JSON, over that of its batch."""
    own = command.metadata
    metadata = (
        shared if own is None else {**shared, **own} if shared and encode_metadata(own) else own
    )
    return as_count(command.expected_version, "The expected version"), encode_metadata(metadata)


@contextmanager
def _before_sending() -> Iterator[None]:
    try:
        yield
    except Unreachable as error:
        error.stored = False
        raise
