"""The lines of a command file, however it was saved."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches

from lifecore.errors import BadInput
from lifecore.text import decode, escape_controls, quote

MAX_FILE_BYTES = 64 << 20
MAX_LINES = 5_000_000
MAX_LINE_LENGTH = 4096
MAX_BAD_LINES = 1000

_EXIT = re.compile(r"(?i)(lifectl\s+)?exit\s*(#.*)?")
_PLAIN_LINE = re.compile(r"[\w =.-]*")
_CURLY_QUOTES = str.maketrans("“”‘’", "\"\"''")
_NOT_TEXT = {b"PK\x03\x04": "a zip or Office file", b"{\\rtf": "rich text", b"\x1f\x8b": "gzip"}

BadLine = tuple[int, str]


def numbered_lines(data: bytes, source: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that hold something, with their numbers, up to any `exit`."""
    if len(data) > MAX_FILE_BYTES:
        raise BadInput(
            f"{escape_controls(source)} is too large: the limit is {MAX_FILE_BYTES >> 20} MiB. "
            "Split it."
        )
    text = decode(data)
    form = next((form for start, form in _NOT_TEXT.items() if data.startswith(start)), None)
    if form or "\0" in text:
        raise BadInput(f"{escape_controls(source)} is {form or 'not text'}. Save it as plain text.")
    if text.count("\n") > MAX_LINES:
        raise BadInput(
            f"{escape_controls(source)} is too large: the limit is {MAX_LINES:,} lines. Split it."
        )
    for number, padded in enumerate(text.split("\n"), 1):
        line = padded.strip()
        if line and line[0] != "#":
            if "exit" in line.lower() and _EXIT.fullmatch(line):
                return
            yield number, line


def words(line: str) -> list[str]:
    """Split a line as a shell would, but keep backslashes, and drop its comment."""
    if len(line) > MAX_LINE_LENGTH:
        raise BadInput(f"The line is too long: the limit is {MAX_LINE_LENGTH:,} characters.")
    if _PLAIN_LINE.fullmatch(line):
        return line.split()  # The lexer would be most of a long file's time.
    lexer = shlex.shlex(line.translate(_CURLY_QUOTES), posix=True)
    lexer.whitespace_split, lexer.escape = True, ""
    lexer.whitespace += "\f\v"
    try:
        return list(lexer)
    except ValueError:
        raise BadInput("A quotation mark is not closed.") from None


def unknown_word(word: str, known: Collection[str]) -> BadInput:
    nearest = get_close_matches(word.lower()[:40], known, n=1, cutoff=0.5)
    advice = f'Did you mean "{nearest[0]}"?' if nearest else f"Choose from: {', '.join(known)}."
    return BadInput(f"{quote(word)} is not a command. {advice}")


def bad_lines(source: str, problems: Sequence[BadLine]) -> BadInput:
    """Return one error for all of a file's bad lines."""
    shown = sorted(problems)[:MAX_BAD_LINES]
    report = [f"{escape_controls(source)}, line {number}: {cause}" for number, cause in shown]
    if len(shown) == MAX_BAD_LINES:
        report.append(f"The report stops at {MAX_BAD_LINES:,} bad lines.")
    return BadInput("\n".join([*report, "Nothing was stored."]))


def bare_words(data: bytes, source: str, known: Collection[str]) -> list[str]:
    """Read a file that has one of the known words on each line."""
    found, problems = [], []
    for number, line in numbered_lines(data, source):
        try:
            word = " ".join(words(line))
            if word.lower() not in known:
                raise unknown_word(word, known)
            found.append(word.lower())
        except BadInput as error:
            problems.append((number, error.message))
            if len(problems) == MAX_BAD_LINES:
                break
    if problems:
        raise bad_lines(source, problems)
    return found
