"""Gets at a pattern's text: out of gzip, a forum post, Markdown or quoted mail."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator

from lifecore.life.formats.parse_error import ParseError
from lifecore.life.limits import Limits
from lifecore.text import decode

_GZIP = b"\x1f\x8b"
_MOST_WRAPPINGS = 2  # a .gz that a web server compressed once more
_PICTURE = "Use the pattern's RLE, which is usually linked beside its picture."
_ARCHIVE = "Unpack it, and use the pattern inside."
_DOCUMENT = "Save it as plain text."
_FOREIGN = (
    (rb"\x89PNG", "a PNG picture", _PICTURE),
    (rb"GIF8[79]a", "a GIF picture", _PICTURE),
    (rb"\xff\xd8\xff", "a JPEG picture", _PICTURE),
    (rb"(?s)RIFF....WEBP", "a WebP picture", _PICTURE),
    (rb"PK(\x03\x04|\x05\x06|\x07\x08)", "a zip archive", _ARCHIVE),
    (rb"(?s).{257}ustar[\0 ][0 ]", "a tar archive", _ARCHIVE),
    (rb"BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|Rar!\x1a", "an archive", _ARCHIVE),
    (rb"%PDF-", "a PDF document", _DOCUMENT),
    (rb"\{\\rtf", "an RTF document", _DOCUMENT),
)
_WEB_PAGE = re.compile(
    r"(?:^|(?<=>))\s*<(?:!doctype\s+html|html|head|body)[\s>]|\A\s*<\?xml", re.I | re.M
)
_OPENER = re.compile(r"\[code(?:=[^\]\n]{0,40})?\]|```+|~~~+", re.I)
_CLOSER = re.compile(r"\[/code\]", re.I)
# A fence's first line names a language, unless it could be cells.
_LANGUAGE = re.compile(r"[ \t]*(?![\dboxBOX]+\s|x[spq]\d)[A-Za-z][\w+-]*[ \t]*(?=\n)")
_COMMENT = re.compile(r"[ \t]*+[#!]")
_QUOTE_MARKS = re.compile(r"^[ \t]*+>(?:[ \t]?>)* ?", re.M)


def web_page() -> ParseError:
    return ParseError(
        "This is an HTML page, not a pattern. "
        "Download the raw file, or copy the pattern's text into a file of its own."
    )


def whole_text(data: bytes, limits: Limits) -> str:
    """Return all of a file's text, or refuse a kind of file that holds no pattern."""
    text = decode(_plain_bytes(data, limits))
    if any(not in_comment(text, tag.end()) for tag in _WEB_PAGE.finditer(text[:4096])):
        raise web_page()
    if ">" in text and (_QUOTE_MARKS.match(text) or re.search(r"\n[ \t]*+>", text)):
        return _QUOTE_MARKS.sub("", text)
    return text


def unwrap(data: bytes, limits: Limits) -> tuple[str, list[str]]:
    """Return the pattern's text, with its lines numbered as in the file, and any warnings."""
    text = whole_text(data, limits)
    blocks = _code_blocks(text)
    if not (first := next(blocks, None)):
        return text, []
    warnings = ["There is more than one code block. Only the first was read."]
    start, stop = first
    return "\n" * text.count("\n", 0, start) + text[start:stop], warnings if any(blocks) else []


def _plain_bytes(data: bytes, limits: Limits) -> bytes:
    limits.check("max_file_bytes", len(data), "The file's size in bytes")
    for _ in range(_MOST_WRAPPINGS):
        if data.startswith(_GZIP):
            data = _inflate(data, limits)
    for magic, kind, fix in _FOREIGN:
        if re.match(magic, data):
            raise ParseError(f"This is {kind}, not a pattern. {fix}")
    return data


def _inflate(data: bytes, limits: Limits) -> bytes:
    plain = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            while chunk := stream.read(1 << 20):
                size = plain.tell() + len(chunk)
                limits.check("max_file_bytes", size, "The file's size in bytes after gzip")
                plain.write(chunk)
    except EOFError:
        raise ParseError("The gzip file is truncated. Download it again.") from None
    except (gzip.BadGzipFile, zlib.error):
        raise ParseError("The gzip file is damaged. Download it again.") from None
    return plain.getvalue()


def in_comment(text: str, offset: int) -> bool:
    return bool(_COMMENT.match(text, text.rfind("\n", 0, offset) + 1, offset))


def _code_blocks(text: str) -> Iterator[tuple[int, int]]:
    """Yield where the inside of each block starts and stops."""
    if not any(mark[0] in text and mark in text for mark in ("[c", "[C", "```", "~~~")):
        return
    start, unclosed = 0, set()
    while opener := _OPENER.search(text, start):
        start, kind = opener.end(), opener[0][0]
        if kind in unclosed:
            continue
        if in_comment(text, opener.start()):
            start = text.find("\n", start) + 1 or len(text)
            continue
        closer = (_CLOSER if kind == "[" else re.compile(f"{kind * 3}+")).search(text, start)
        if not closer:
            unclosed.add(kind)
            continue
        if kind == "[":
            # Prose may mention the tag before it is used.
            *_, opener = _OPENER.finditer(text, opener.start(), closer.start())
            start = opener.end()
        elif language := _LANGUAGE.match(text, start, closer.start()):
            start = language.end()
        yield start, closer.start()
        start = closer.end()
