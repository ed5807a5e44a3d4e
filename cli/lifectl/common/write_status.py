"""What is known of this process's latest write, so that any later error can say so."""

from collections.abc import Iterator
from contextlib import contextmanager
from shlex import quote
from typing import NamedTuple

from lifecore.errors import LifectlError


class WriteStatus(NamedTuple):
    id: str | None
    """None for a deletion or a restore, which is no command."""
    stored: bool | None
    result: str = ""
    """What came of the write, in a sentence, once that is known."""

    def in_words(self) -> str:
        if self.id is None:
            unknown = "The change may have been made. To see, run the command again."
            return unknown if self.stored is None else self.result
        if self.stored:
            result = self.result or "The command is stored and will take effect."
            return f"{result} To see: lifectl outcome {quote(self.id)}"
        if self.stored is None:
            advice = f"It is safe to repeat with --id {quote(self.id)}"
            return f"The command may be stored, or part of it. {advice}"
        return f"The command was not stored. Its id was {self.id}."


_latest: WriteStatus | None = None  # Not a context variable: the viewer writes from a thread.


def latest() -> WriteStatus | None:
    return _latest


def record(status: WriteStatus | None) -> None:
    global _latest
    _latest = status


@contextmanager
def storing(id: str | None, result: str = "") -> Iterator[None]:
    """Record the block as a write: in doubt until it ends, or until the service says otherwise."""
    record(WriteStatus(id, None))
    try:
        yield
    except LifectlError as error:
        record(WriteStatus(id, None) if error.stored is None else None)
        raise
    record(WriteStatus(id, True, result))
