"""Life 1.05, which is blocks of rows, and Life 1.06, which is a list of cells."""

import re
from collections.abc import Iterator

import numpy as np

from lifecore.life.cells.levels import Places
from lifecore.life.formats.comments import PAIR, Comments, split_tag
from lifecore.life.formats.parse_error import ParseError, line_at, located
from lifecore.life.formats.pattern import Absolute, Pattern
from lifecore.life.formats.runs import Runs, check_reach, gather
from lifecore.life.limits import Limits
from lifecore.life.rules.tables.lookup import Tables
from lifecore.text import quote

_LINE = re.compile(r"\S[^\n]*")
_ROW = re.compile(r"[.*OoXx]+\s*")
_LIVE_RUN = re.compile(r"[*OoXx]+")
_NUMBER = r"[+-]?+[0-9]{1,18}+"
_EASY_PAIRS = re.compile(rf"(?:\s*+{_NUMBER}[ \t,]++{_NUMBER}[ \t]*+(?=\n|\Z)){{1,50000}}+", re.A)
_BATCH = 1 << 16


def read_life105(text: str, start: int, limits: Limits, tables: Tables) -> Pattern:
    comments = Comments(text, tables)
    with comments.rule_first():
        cells = gather(_blocks(text, start, comments, limits), limits)
    return comments.pattern(cells, Absolute())


def read_life106(text: str, start: int, limits: Limits, tables: Tables) -> Pattern:
    comments = Comments(text, tables)
    with comments.rule_first():
        cells = gather(_points(text.replace("\u2212", "-"), start, comments, limits), limits)
    return comments.pattern(cells, Absolute())


def _blocks(text: str, start: int, comments: Comments, limits: Limits) -> Iterator[Runs]:
    runs: list[tuple[int, int, int]] = []
    left = y = 0
    for line in _LINE.finditer(text, start):
        if _ROW.fullmatch(line[0]):
            for run in _LIVE_RUN.finditer(line[0]):
                runs.append((y, left + run.start(), len(run[0])))
                if len(runs) == _BATCH:
                    yield Runs(*np.array(runs).T.copy())
                    runs.clear()
            y += 1
        elif not line[0].startswith("#"):
            message = f'The pattern is damaged: {quote(line[0])} is not a row of "." and "*".'
            raise ParseError(message, line_at(text, line.start()))
        elif (tagged := split_tag(line[0][1:]))[0].upper() == "P" and line[0][1].isalpha():
            left, y = _pair(text, line.start(), tagged[1] or "0 0", limits)
        else:
            _read_comment(line[0][1:], line.start(), comments)
    yield Runs(*np.array(runs, np.int64).reshape(-1, 3).T.copy())


def _points(text: str, start: int, comments: Comments, limits: Limits) -> Iterator[Runs]:
    pending: list[Places] = []
    count = 0
    while line := _LINE.search(text, start):
        start = line.end()
        if line[0].startswith("#"):
            _read_comment(line[0][1:], line.start(), comments)
            continue
        if easy := _EASY_PAIRS.match(text, line.start()):
            pending.append(np.fromstring(easy[0].replace(",", " "), np.int64, sep=" "))
            start = easy.end()
        else:
            pending.append(np.array(_pair(text, line.start(), line[0], limits)))
        if (count := count + len(pending[-1])) >= _BATCH:
            yield _single_cells(pending)
            pending, count = [], 0
    if pending:
        yield _single_cells(pending)


def _single_cells(pairs: list[Places]) -> Runs:
    xs, ys = np.concatenate(pairs).reshape(-1, 2).T
    return Runs(ys, xs, np.ones_like(xs))


def _pair(text: str, offset: int, words: str, limits: Limits) -> tuple[int, int]:
    pair = PAIR.fullmatch(words)
    if not pair:
        message = f'The pattern is damaged: {quote(words)} is not a position such as "-3 7".'
        raise ParseError(message, line_at(text, offset))
    x, y = int(pair[1]), int(pair[2])
    with located(text, offset):
        check_reach(limits, x, y)
    return x, y


def _read_comment(comment: str, offset: int, comments: Comments) -> None:
    tag, words = split_tag(comment)
    if comment.startswith(tag) and tag.lower() in {"r", "rule"}:
        comments.set_rule(words, offset)
    elif comment.split()[:1] == ["N"]:
        comments.set_rule(comments.rule_text or "B3/S23", offset)
    else:
        comments.keep_hash_line(comment)
