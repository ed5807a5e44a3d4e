"""Users' text: read it however it was saved, and show it without letting it act."""

import codecs
import re
import unicodedata

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ODD_SPACES = "\u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060\ufeff"
_PLAIN = {
    **dict.fromkeys(_ODD_SPACES, " "),
    **dict.fromkeys(_INVISIBLE, ""),
    **dict.fromkeys("\u2028\u2029", "\n"),
}
# A joiner between two characters outside ASCII is part of an emoji or of a word.
_JOINABLE = "[^\x00-\x7f\u200c\u200d]"
_STRAY_JOINER = f"(?<!{_JOINABLE})[\u200c\u200d]|[\u200c\u200d](?!{_JOINABLE})"
_QUERY_PASSWORD = re.compile(r"(?i)([?&]\w*password=)[^&]*")
_ACTIVE_CATEGORIES = {"Cc", "Cf", "Cs", "Zl", "Zp"}


def decode(data: bytes) -> str:
    """Return a file's text with LF line ends, plain spaces and no stray invisible characters."""
    text = _characters(data).replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        for odd, plain in _PLAIN.items():
            text = text.replace(odd, plain)
        if "\u200c" in text or "\u200d" in text:
            text = re.sub(_STRAY_JOINER, "", text)
    return text.removesuffix("\x1a")  # DOS's end-of-file mark


def _characters(data: bytes) -> str:
    """Decode by the byte order mark, else as UTF-16, UTF-8 or Latin-1.

    Encoding detectors guess by statistics, and misread or refuse short files that must be read.
    """
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return data.decode(encoding, errors="replace")
    # UTF-16 with no BOM shows itself by the zero half of each ASCII character.
    head = data[:8]
    if len(head) == 8 and all(head[::2]) and not any(head[1::2]):
        return data.decode("utf-16-le", errors="replace")
    if len(head) == 8 and all(head[1::2]) and not any(head[::2]):
        return data.decode("utf-16-be", errors="replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def escape_controls(text: str) -> str:
    """Spell out the characters a terminal would obey, such as ESC. Line breaks stay."""
    if text.isprintable():
        return text
    text = re.sub(_STRAY_JOINER, lambda joiner: ascii(joiner[0])[1:-1], text)
    return "".join(
        ascii(char)[1:-1]
        if char not in "\n\u200c\u200d" and unicodedata.category(char) in _ACTIVE_CATEGORIES
        else char
        for char in text
    )


def quote(text: str, limit: int = 80) -> str:
    """Return a piece of input fit to stand in a message: short, escaped and on one line."""
    cut = text if len(text) <= limit else text[:limit] + "..."
    return '"' + escape_controls(cut).replace("\n", "\\n") + '"'


def redact(text: str) -> str:
    """Remove the password from any Redis URL in the text."""
    # The query goes first: an @ in a password there would pass for the end of USER:PASSWORD@.
    text = re.sub(r"\?\S*", lambda query: _QUERY_PASSWORD.sub(r"\1***", query[0]), text)
    return re.sub(r"(://[^:/@\s]*):\S*@", r"\1@", text).replace("://@", "://")


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, whose plural adds an s: 1 event, 1,200 events."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
