"""Names, counts, durations and text, as people type and save them."""

import pytest

from lifecore import command_lines
from lifecore.command_lines import numbered_lines, words
from lifecore.errors import BadInput
from lifecore.names import canonical_name
from lifecore.quantities import parse_count, parse_seconds
from lifecore.text import decode, escape_controls


@pytest.mark.parametrize("name", ["rex", "7", "a-b_c.d", "たま", "हिन्दी", "x" * 64])
def test_names_in_any_script_are_kept(name):
    assert canonical_name(name) == name


def test_names_are_compared_in_nfc():
    assert canonical_name("Zoe\u0308") == "Zo\u00eb"


@pytest.mark.parametrize(
    "name", ["", "-a", ".a", "a b", "a:b", "a*", "a\x1b[2J", "x" * 65, "\udcff"]
)
def test_other_names_are_refused_and_shown_as_text(name):
    with pytest.raises(BadInput, match="cannot be a name") as caught:
        canonical_name(name)
    assert caught.value.message.isprintable()


@pytest.mark.parametrize(
    ("text", "count"),
    [("0", 0), ("1,000", 1000), ("1e6", 10**6), ("2.5E3", 2500), ("2^30", 2**30), ("1e30", 10**30)],
)
def test_counts_are_exact(text, count):
    assert parse_count(text, "-n") == count


@pytest.mark.parametrize("text", ["", "-1", "1.5", "1,5", "1e-3", "inf", "2^9999", "9" * 5000])
def test_other_counts_are_refused(text):
    with pytest.raises(BadInput, match="-n"):
        parse_count(text, "-n")


@pytest.mark.parametrize(
    ("text", "seconds"), [("2", 2), ("500ms", 0.5), ("10 min", 600), ("1h30m", 5400), (".5s", 0.5)]
)
def test_durations(text, seconds):
    assert parse_seconds(text, "--tick") == seconds


@pytest.mark.parametrize("text", ["", "-1s", "soon", "1..2", "nan", "5 months"])
def test_other_durations_are_refused(text):
    with pytest.raises(BadInput, match="--tick"):
        parse_seconds(text, "--tick")


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, line_end):
    assert decode(f"feed{line_end}pet\u00a0new Zoë".encode(encoding)) == "feed\npet new Zoë"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("pet new Zoë\n", "latin-1"), ("#C 5° ½\n", "latin-1"), ("feed", "utf-16-le")],
)
def test_short_files_that_mislead_encoding_detectors_are_read(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_terminal_escapes_become_visible():
    assert escape_controls("a\x1b[31m\x9b\u202e\nb") == "a\\x1b[31m\\x9b\\u202e\nb"


def test_lines_keep_their_numbers_and_end_at_exit():
    data = b"# care\n\n  feed # now\nEXIT  # done\nrubbish"
    assert list(numbered_lines(data, "f")) == [(3, "feed # now")]


def test_words_keep_backslashes_and_quoted_hashes():
    assert words("new a “my #1.rle” C:\\p\\b.rle # it's fine") == [
        "new",
        "a",
        "my #1.rle",
        "C:\\p\\b.rle",
    ]


def test_a_file_or_a_line_past_its_limit_is_refused():
    with pytest.raises(BadInput, match="too large"):
        next(numbered_lines(b"x" * (command_lines.MAX_FILE_BYTES + 1), "f"))
    with pytest.raises(BadInput, match="too long"):
        words("x" * (command_lines.MAX_LINE_LENGTH + 1))
