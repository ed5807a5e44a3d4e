"""Entities' names."""

import unicodedata

from lifecore.errors import BadInput
from lifecore.text import quote

MAX_NAME_LENGTH = 64


def canonical_name(text: str) -> str:
    """Return the form in which a name is stored and compared, or refuse it."""
    if not isinstance(text, str):
        raise BadInput(f"A name must be text, not {quote(repr(text))}.")
    name = unicodedata.normalize("NFC", text)
    if len(name) <= MAX_NAME_LENGTH and name[:1].isalnum() and all(map(_allowed, name)):
        return name
    raise BadInput(
        f"{quote(text)} cannot be a name. Use 1 to {MAX_NAME_LENGTH} letters, digits, "
        '"-", "_" or ".", starting with a letter or digit.'
    )


def _allowed(char: str) -> bool:
    # Many scripts write their vowels as combining marks.
    return char.isalnum() or char in "-_." or unicodedata.category(char) in {"Mn", "Mc"}
