"""Each family of rules on one core, beside the faster of bgolly and python-lifelib.

The peers get the plane, where they are fastest, and are credited with the whole box that the soup
has spread to by the end. Their answers are checked against ours, on a grid with a wide dead margin.
"""

import importlib.util
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Box, Topology
from lifecore.life.engines.finite.engine import FiniteEngine
from lifecore.life.formats.write import write_board
from lifecore.life.kernel.stepper import step
from lifecore.life.rules import block
from lifecore.life.rules.rule import MooreRule, Rule
from lifecore.life.rules.text import parse_rule
from tests.benchmarks.engines.bench_kernel import in_turns, our_rate, soup_board
from tests.benchmarks.table import Row
from tests.support import peers


class Case(NamedTuple):
    name: str
    rule: Rule
    target: float
    side: int
    generations: int  # for a peer
    algorithm: str
    lifelib_rule: str = ""
    density: float = 0.35


def cases():
    outcomes = np.random.default_rng(1).integers(0, 2, 512).tolist()
    outcomes[0] = 0
    turned = zip(*map(block.images, block.SYMMETRIES), strict=True)
    isotropic = MooreRule(bytes(outcomes[min(images)] for images in turned))
    tlife, brain, wars, bosco = (
        parse_rule(text)[0]
        for text in ("B3/S2-i34q", "/2/3", "345/2/4", "R5,C0,M1,S34..58,B34..45,NM")
    )
    larger_than_life = "Larger than Life", "r5b34t45s34t58"
    return [
        Case("B3/S2-i34q", tlife, 5, 2048, 128, "QuickLife", "b3s2-i34q"),
        Case("a random isotropic rule", isotropic, 1.5, 2048, 128, "QuickLife"),
        Case("a random MAP rule", MooreRule(bytes(outcomes)), 1.5, 2048, 128, "QuickLife"),
        Case("Brian's Brain", brain, 20, 1024, 64, "Generations", "g3b2s"),
        Case("Star Wars", wars, 20, 1024, 64, "Generations", "g4b2s345"),
        # A thin soup of Bosco's rule soon dies out, which a peer that skips empty space gains by.
        Case("Bosco's rule, 35% alive", bosco, 2, 2048, 32, *larger_than_life),
        Case("Bosco's rule, 50% alive", bosco, 2, 2048, 32, *larger_than_life, density=0.5),
    ]


def rows() -> Iterator[Row]:
    session = lifelib_session(dict.fromkeys(filter(None, (c.lifelib_rule for c in cases()))))
    for case in cases():
        yield family_row(case, session)
    yield twisted_row()


def family_row(case, session):
    board = soup_board(case.side, case.rule, wraps=True, density=case.density)
    on_plane, spread = Board(board.cells, case.rule, PLANE), case.generations * case.rule.range
    side = case.side + 2 * spread
    answer = step(board.cells.window(Box.centred(side, side)), case.rule, case.generations)
    updates = max(answer.bounds().area, case.side**2) * case.generations / 1e9

    def bgolly():
        run = peers.bgolly(on_plane, case.generations, case.algorithm)
        assert not run or peers.same_shape(answer, run.cells), "bgolly disagrees"
        return run and updates / run.seconds

    def lifelib():
        if not (session and case.lifelib_rule):
            return None
        population, seconds = lifelib_run(session, case, on_plane)
        assert population == answer.population(), "python-lifelib disagrees"
        return updates / seconds

    (ours,) = in_turns(partial(our_rate, board, 1024, clock=time.process_time), count=3)
    theirs = bgolly(), lifelib()
    names = f"bgolly {case.algorithm}", "python-lifelib"
    peer, best = max(zip(names, theirs, strict=True), key=lambda pair: pair[1] or 0)
    work = f"one core, {case.side}² soup, {case.name}"
    return Row(work, peer, ours, best, "Gcell/s", at_least=case.target)


def twisted_row(side=1024, generations=256):
    topology = Topology(side, side, wraps=True, flip_x=True)
    board = replace(soup_board(side), topology=topology)
    (ours,) = in_turns(partial(our_rate, board, 1024, clock=time.process_time), count=3)
    run = peers.bgolly(board, generations)
    engine = FiniteEngine(board)
    engine.advance(generations)
    assert not run or peers.same_shape(engine.board().cells, run.cells), "bgolly disagrees"
    theirs = run and peers.rate(side, generations, run.seconds)
    work = f"one core, {side}² soup on a Klein bottle"
    return Row(work, "bgolly QuickLife", ours, theirs, "Gcell/s")


def lifelib_session(rules):
    """None without python-lifelib, which needs g++ and a minute on its first run."""
    if not importlib.util.find_spec("lifelib"):
        return None
    with redirect_stdout(sys.stderr):
        return importlib.import_module("lifelib").load_rules(*rules)


def lifelib_run(session, case, board):
    """The population, and the CPU time that stepping took."""
    tree = session.lifetree(1000, n_layers=case.rule.states - 1)
    _, _, cells = b"".join(write_board(board, "rle", peers.LIMITS).chunks).partition(b"rule = ")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "start.rle")
        header = f"x = {case.side}, y = {case.side}, rule = {case.lifelib_rule}\n".encode()
        path.write_bytes(header + cells.partition(b"\n")[2])
        pattern = tree.load(str(path))
    started = time.process_time()
    pattern = pattern.advance(case.generations)
    seconds = time.process_time() - started
    return pattern.population, seconds
