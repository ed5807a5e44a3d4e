"""The errors a user can be told about. Each message names the cause and the fix."""

from collections.abc import Sequence
from typing import ClassVar


class LifectlError(Exception):
    """The base of every expected error.

    `id` is the command it concerns, if any. `stored` says whether that command is in the log,
    and is None when the connection broke before that was known.
    """

    code: ClassVar[str] = "internal"

    def __init__(self, message: str, *, id: str | None = None, stored: bool | None = False) -> None:
        super().__init__(message)
        self.message = message
        self.id = id
        self.stored = stored


class BadInput(LifectlError):
    """An argument or a file cannot be used. Nothing was stored."""

    code = "bad_input"


class NoSuchFile(BadInput):
    """Nothing is at the path that was named."""


class BadCommands(BadInput):
    """Some of a batch's commands cannot be used. `problems` has each one's number and cause."""

    def __init__(self, problems: Sequence[tuple[int, str]]) -> None:
        lines = [f"Command {number}: {cause}" for number, cause in problems]
        super().__init__("\n".join([*lines, "Nothing was stored."]))
        self.problems = problems
