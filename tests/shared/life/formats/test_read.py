import gzip
import subprocess
import sys

import pytest

from lifecore.errors import BadInput
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.tree import Tree
from lifecore.life.credits import Credits
from lifecore.life.formats.read import read_pattern
from lifecore.life.limits import Limits
from tests.shared.life.formats.loading import GLIDER, LIMITS, load, points, refusal, shifted

HEADER = "x = 3, y = 3, rule = B3/S23\n"
BODY = "bo$2bo$3o!"
RLE = f"{HEADER}{BODY}\n"
EACH_FORMAT = {
    "rle": f"#N Glider\n{RLE}",
    "headerless": "#C A glider\nbo$2bo$\n3o!\n",
    "plaintext": "!Name: Glider\n.O\n..O\nOOO\n",
    "grid": ".#.\n..#\n###\n",
    "life 1.05": "#Life 1.05\n#P 0 0\n.*\n..*\n***\n",
    "life 1.06": "#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    "macrocell": "[M2] (golly)\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2\n",
    "apgcode": "xq4_456\n",
}
WAYS_TO_SAVE = {
    "crlf and bom": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r"),
    "utf-16 be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "gzip of utf-16": lambda text: gzip.compress(text.encode("utf-16"), mtime=0),
    "gzip twice": lambda text: gzip.compress(gzip.compress(text.encode(), mtime=0), mtime=0),
    "no last newline": lambda text: text.rstrip(),
    "blank lines round it": lambda text: f"\n \n{text}\n\t\n",
    "trailing spaces": lambda text: text.replace("\n", " \u00a0\t\n"),
    "indented": lambda text: "".join(f"    {line}" for line in text.splitlines(True)),
    "quoted in mail": lambda text: "".join(f">> {line}" for line in text.splitlines(True)),
    "forum": lambda text: f"Use [code] tags! It costs $2:\n[CODE]{text.rstrip()}[/Code] Bob",
    "fence": lambda text: f"# Look\n\n```text\n{text}```\nNice!\n",
    "fence touching": lambda text: f"Look: ```{text.rstrip()}```",
    "tildes": lambda text: f"~~~\n{text}~~~\n",
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("format", EACH_FORMAT)
def test_every_format_reads_the_same_however_it_was_saved(format, way):
    spec = load(WAYS_TO_SAVE[way](EACH_FORMAT[format]))
    assert (points(spec.origin), str(spec.rule), spec.warnings) == (GLIDER, "B3/S23", ())


@pytest.mark.parametrize(
    "text",
    [
        "x=3,y=3,rule=B36/S23\nbo$2bo$3o!",
        "x = 3, y = 3,\nrule = B36/S23\nbo$2bo$3o!",
        "x = 3 y = 3 rule = 23/36,\n.A$2.A$3A!",
        "x = 3, y = 3, rule = High Life bo$2bo$3o!",
        "x = 3, y = 3, rule = B36 / S23 bo $ 2b o $ 3o !",
        "x = 3, y = 3, rule = B36/S23 # a comment!\nbo$2bo$3o!",
        "x = 3, y = 3, rule = B36/S23\nbx$\n  #C Half way! 3o$\n2bX$3*2$!",
        "Try it: x = 3, y = 3, rule = B36/S23 bo$2bo$3o! It glides.",
        "Code: Select allx = 3, y = 3, rule = B36/S23\nbo$2bo$3o!",
        "It is at x = 5, y = 6.\nx = 3, y = 3, rule = B36/S23\nbo$2bo$3o!",
        "#C A note that mail\nbroke in two!\n#R B36/S23\nx = 3, y = 3\nbo$2bo$3o!",
        "#r B2/S\nx = 3, y = 3, rule = B36/S23\nbo$2bo$3o!",
        "rule = B36/S23, x = 3, y = 3\nbo$2bo$3o!",
        "Rule: HighLife\nbo$2bo$3o!",
        "#C Paste in [code]tags[/code], not in <html> pages.\n#r 23/36\nbo$2bo$3o!",
        "!Rule: B36/S23\n\n.o\n!between rows\n..x\n*X*",
        "#Life 1.05\n#R 23/36\n#N\n#P 0 -1\n.\n\n.*\n#P 0 1\n..*\n**\n#P 1 2\n**",
        "#Life 1.06\n#R B36/S23\n+1,0\n\n# more\n2\t1\n\u22120 2\n1 2\n1 2\n2 2",
    ],
)
def test_odd_but_clear_files_keep_their_cells_and_rule(text):
    spec = load(text)
    assert (points(spec.origin), str(spec.rule)) == (GLIDER, "B36/S23")


@pytest.mark.parametrize(
    ("data", "cause", "line"),
    [
        (b"", "empty", None),
        ("\ufeff \r\n", "empty", None),
        ("[code]\n[/code]", "empty", None),
        ("#C Only this.", "empty but for comments", None),
        ("!Name: nothing", "empty but for comments", None),
        ("\nHello, world!", "not a pattern", 2),
        ("100$", "not a pattern", 1),
        ("010\n001\n111", "not a pattern", 1),
        (bytes(range(256)), "not a pattern", 1),
        (".O.\n..0\nOOO", "not a pattern", 2),
        (".O.\n..O\nOOO!", "not a pattern", 3),
        (".O.\n  O\nOOO", "not a pattern", 2),
        ("!Name: x\n.O.\nO O", "not a pattern", 3),
        ("#R 23/36\n.O.\nOOO", "not a pattern", 1),
        (b"GIF89a\0\0", "GIF", None),
        (b"\xff\xd8\xff\xe0", "JPEG", None),
        (b"PK\x03\x04", "zip", None),
        (gzip.compress(b"\x89PNG\r\n", mtime=0), "PNG", None),
        (r"{\rtf1 x = 3, y = 3\ bo$2bo$3o!}", "RTF", None),
        ("#MCell 4.20\n#GAME Margolus\n#L .A$", "not supported", 2),
        ("#MCell 4.20\n#L .A$\n#L 2o", "damaged", 3),
        ("#MCell 4.20\n#RULE 23/3", "truncated", None),
        ("!x\n2k3h@!\n2.O\n3#", "damaged", 4),
        (f"<!-- saved -->\n<HTML>\n{RLE}", "HTML", None),
        ("<div>x = 3, y = 3<br>bo$2bo$3o!</div>", "HTML", None),
        (gzip.compress(RLE.encode(), mtime=0)[:-4], "truncated", None),
        (b"\x1f\x8b", "truncated", None),
        (gzip.compress(RLE.encode(), mtime=0)[:-8] + bytes(8), "damaged", None),
        (HEADER, "truncated", 1),
        (f"{HEADER}bo$2bo$", "truncated", 2),
        (f"{HEADER}bo$2bo$\n3\n\n", "truncated", 3),
        (f"{HEADER}bo$\n#C\n2b?$3o!", "damaged", 4),
        (f"Hi\n\n[code]\n{HEADER}bo$\nyP![/code]", "state 256", 6),
        (f"{HEADER}bo$\n0bo!", "count of 0", 3),
        (f"{HEADER}bo$2bo#$3o!", "damaged", 2),
        (f"{HEADER}bo$2bo=\n$3o!", "damaged", 2),
        ("x = 3, y = 3, rule = B3/S233o$o!", "unknown rule", 1),
        (f"#CXRLE Pos=1.5,2\n{RLE}", "position", 1),
        (f"#N\n#CXRLE Gen=-1\n{RLE}", "generation", 2),
        ("#C\nx = 2, y = 1, rule = LifeSuper\nAF!", "boundary cells", None),
        ("#C\nx = 2, y = 1, rule = JvN29\nAC!", "29-state", 2),
        ("#C\nx = 2, y = 1, rule = Wires\nAC!", 'Wires" is an unknown rule', 2),
        ("#Life 1.05\n#P 1\n*", "damaged", 2),
        ("#Life 1.05\n#P 0 0\n*\n* *", "damaged", 4),
        ("#Life 1.06\n1 2\n3 4 5\n6", "damaged", 3),
        ("#Life 1.06\n1 2\n3", "damaged", 3),
        ("[M2]\n*$\n4 1 0 0 2", "damaged", 3),
        ("[M2]\n*$\n5 1 0 0 0", "damaged", 3),
        ("[M2]\n........*$", "damaged", 2),
        ("[M2]\n$$$$$$$$*$", "damaged", 2),
        ("[M2]\n*$\n4 1 0", "truncated", 3),
        ("[M2]\n*$\n4 1 0 0 0\n.*$", "truncated", 4),
        ("[M2]\n1 0 1 256 0", "state 256", 2),
        ("[M2]\n1 0 1 9999999999 0", "state 9999999999", 2),
        ("[M2]\n1 0 1 1 0\n*$\n4 2 0 0 0", "damaged", 4),
        ("[M2]\n#FRAMES 2 1 1\n*$", "timeline", 2),
        ("yl144_1_16_afb5f3db909e60548f086e22ee3353ac", "no cells", None),
        ("ov_p46", "no cells", None),
        ("xq4_153y", "truncated", None),
    ],
)
def test_a_refusal_gives_the_cause_and_the_line(data, cause, line):
    message = refusal(data)
    assert cause in message
    assert message.startswith("The input: " if line is None else f"The input, line {line}: ")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (RLE.replace("!", ""), 'no closing "!"'),
        (RLE.replace("!", "2!"), "was ignored"),
        (RLE + HEADER + "o!", "Only the first"),
        (f"[code]{RLE}[/code]\n```\no!\n```", "Only the first"),
        (f"#N Glider {RLE}", "header within a comment"),
        ("x = 3, y = 3, rule = LifeHistory\nBAD$2BC$E2A!", "marks are dropped"),
        ("xs6_456", "promises 6 cells and holds 5"),
    ],
)
def test_a_doubtful_file_is_read_with_a_warning(text, warning):
    spec = load(text)
    assert points(spec.origin) == GLIDER
    assert [warning in each for each in spec.warnings] == [True]


def test_a_message_names_the_file_and_lets_no_escape_code_through():
    with pytest.raises(BadInput) as raised:
        read_pattern(b"\x1b[2Jhello", LIMITS, "a\x1b.rle")
    assert raised.value.message.startswith("a\\x1b.rle, line 1: ")
    assert "\x1b" not in raised.value.message


@pytest.mark.parametrize(
    "text",
    [
        f"#N Glider\n#O Ren\xe9\n#C One\n{HEADER}{BODY}\nThanks!\n#C Two",
        "!Name: Glider\n!Author: Ren\xe9\n!One\n!\n! Two\n.O",
    ],
)
def test_name_author_and_notes_are_kept(text):
    assert load(text.encode("latin-1")).about == Credits("Glider", "Ren\xe9", ("One", "Two"))


def test_notes_are_kept_only_up_to_a_bound():
    notes = load("#C 123456789\n" * 10_000 + RLE).about.notes
    assert 60_000 < len("\n".join(notes)) <= 1 << 16


def test_position_and_generation_may_be_vast():
    spec = load(f"#CXRLE Pos={-(2**62)},{2**62 - 2} Gen={2**70}\n{RLE}")
    assert points(spec.origin) == shifted(GLIDER, -(2**62), 2**62 - 2)
    assert spec.generation == 2**70


def test_a_macrocell_of_one_leaf_or_none_is_read():
    assert points(load("[M2]\n.*$..*$***$").origin) == shifted(GLIDER, -4, -3)
    assert load("[M2] (golly 3.3)\n#R B3/S23\n").origin.population() == 0


def test_a_macrocell_is_not_expanded():
    nodes = "".join(f"{level}{f' {level - 3}' * 4}\n" for level in range(4, 101))
    cells = load(f"[M2]\n*$\n{nodes}").origin
    assert isinstance(cells, Tree)
    assert cells.population() == 4**97


def test_memory_follows_the_cells_and_never_the_header():
    small = load(f"x = {10**9}, y = {'9' * 5000}\n{BODY}").origin
    assert isinstance(small, Bitmap)
    assert small.box == Box(0, 0, 3, 3)
    sparse = load(f"{HEADER}o{10**18}${10**18}bo!").origin
    assert isinstance(sparse, Tree)
    assert points(sparse) == {(0, 0), (10**18, 10**18)}


@pytest.mark.parametrize(
    ("data", "limits", "setting"),
    [
        (f"{HEADER}{10**18}o!", LIMITS, "MAX_LIVE_CELLS"),
        (f"{HEADER}{'9' * 5000}o!", LIMITS, "MAX_COORDINATE"),
        (f"{HEADER}{'9' * 200_000}o!", LIMITS, "MAX_COORDINATE"),
        (f"{HEADER}{2**62 + 1}bo!", LIMITS, "MAX_COORDINATE"),
        (f"{HEADER}{f'{2**62}b' * 4}o!", LIMITS, "MAX_COORDINATE"),
        (f"{HEADER}{f'{2**63}$' * 2}o!", Limits(max_coordinate=2**99), "MAX_COORDINATE"),
        (f"#CXRLE Pos={2**64},0\n{RLE}", LIMITS, "MAX_COORDINATE"),
        (f"#P {2**64} 0\n{RLE}", LIMITS, "MAX_COORDINATE"),
        (f"#Life 1.06\n0 {2**64}", LIMITS, "MAX_COORDINATE"),
        (RLE, Limits(max_file_bytes=30), "MAX_FILE_BYTES"),
        (
            gzip.compress(bytes(1 << 20), mtime=0) * 999,
            Limits(max_file_bytes=1 << 21),
            "MAX_FILE_BYTES",
        ),
        (EACH_FORMAT["plaintext"], Limits(max_live_cells=4), "MAX_LIVE_CELLS"),
        (EACH_FORMAT["life 1.06"], Limits(max_live_cells=4), "MAX_LIVE_CELLS"),
        (EACH_FORMAT["macrocell"], Limits(max_tree_nodes=2), "MAX_TREE_NODES"),
    ],
    ids=lambda _: "",
)
def test_input_past_a_limit_is_refused_with_the_setting(data, limits, setting):
    message = refusal(data, limits)
    assert "too large" in message
    assert f"LIFECTL_{setting}" in message


def test_input_at_a_limit_is_read():
    assert load(RLE, Limits(max_file_bytes=len(RLE), max_live_cells=5, max_coordinate=2))
    assert load(EACH_FORMAT["macrocell"] + "\n#C\n\n", Limits(max_tree_nodes=3))


def test_small_files_need_neither_numba_nor_pillow():
    script = f"""
import sys
from lifecore.life.formats.read import read_pattern
from lifecore.life.formats.write import write_board
from lifecore.life.limits import Limits
from lifecore.life.seeding.setup import GridOptions, specify_world
for text in {list(EACH_FORMAT.values())}:
    board = specify_world(read_pattern(text.encode(), Limits()), GridOptions(), 0, Limits()).board()
    for format in "rle", "cells", "mc":
        list(write_board(board, format, Limits()).chunks)
sys.exit("numba" in sys.modules or "PIL" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
