"""What reading a rule needs from whoever can open files."""

from typing import NamedTuple, Protocol

from lifecore.errors import BadInput
from lifecore.text import quote

MOST_BYTES = 8 << 20


class RuleFile(NamedTuple):
    path: str
    data: bytes
    """Whoever reads it may stop one byte past `MOST_BYTES`."""


class Tables(Protocol):
    def named(self, name: str, *, installed: bool) -> RuleFile | None:
        """Return NAME.rule from the user's folders or, if `installed`, from Golly's."""

    def at(self, path: str) -> RuleFile:
        """Return the file at a path that the user gave, or refuse it."""

    def beside(self, pattern: str) -> "Tables":
        """Return a lookup that starts in the folder of that pattern file."""

    def missing(self, name: str) -> str:
        """Return the end of a sentence that says where NAME.rule was looked for, and the fix."""

    def names(self) -> list[str]:
        """Return the name of each table that can be found."""


class _NoTables:
    def named(self, name: str, *, installed: bool) -> None:
        return None

    def at(self, path: str) -> RuleFile:
        raise BadInput(f"The rule file {quote(path)} cannot be used here. Give a rule's text.")

    def beside(self, pattern: str) -> Tables:
        return self

    def missing(self, name: str) -> str:
        return "no built-in rule has that name."

    def names(self) -> list[str]:
        return []


NO_TABLES: Tables = _NoTables()
