"""What a pattern's file says about the pattern."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Credits:
    """A pattern's name, author and notes. Events store these fields, for export."""

    name: str = ""
    author: str = ""
    notes: tuple[str, ...] = ()


NO_CREDITS = Credits()
