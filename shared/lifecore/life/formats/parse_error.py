"""Refusals that know their line."""

from collections.abc import Iterator
from contextlib import contextmanager

from lifecore.errors import BadInput
from lifecore.life.limits import OverLimit
from lifecore.text import escape_controls


class ParseError(BadInput):
    """`read_pattern` puts the name of the file and the line before the message."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


@contextmanager
def located(text: str, offset: int) -> Iterator[None]:
    """Blame the line at `offset` for any refusal inside."""
    try:
        yield
    except BadInput as error:
        raise ParseError(error.message, line_at(text, offset)) from error


def reworded(error: BadInput, message: str) -> BadInput:
    """Return a refusal with that message, which is still an `OverLimit` if one was its cause."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, OverLimit):
        cause = cause.__cause__
    return OverLimit(message, cause.setting) if isinstance(cause, OverLimit) else BadInput(message)


def locate(source: str, message: str, line: int | None) -> str:
    source = escape_controls(source).replace("\n", "\\n")
    place = source if line is None else f"{source}, line {line}"
    return f"{place}: {message}"
