"""Step a world in this process: to its end, or under the viewer."""

import sys
import time
from dataclasses import asdict, dataclass, replace
from importlib import import_module

from lifecore.life.board import Board
from lifecore.life.cells.digest import as_hex
from lifecore.life.cells.geometry import extent
from lifecore.life.cycle import Cycle
from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.protocol import Engine
from lifecore.life.engines.step_size import StepSize
from lifecore.life.seeding.setup import WorldSpec
from lifectl.common.output import Json
from lifectl.common.progress import progress_bar
from lifectl.life.compiling import Stopwatch
from lifeservice.settings import limits

_SEEK_SECONDS = 0.5


@dataclass(frozen=True)
class RunResult:
    board: Board
    seconds: float
    cycle: Cycle | None = None
    kept: Board | None = None
    """An earlier generation, before which a GIF does not start."""

    def as_json(self) -> Json:
        cells, topology = self.board.cells, self.board.topology
        box = topology.box if topology.finite else extent(topology, cells.bounds())
        return {
            "generation": self.board.generation,
            "population": cells.population(),
            "rule": str(self.board.rule),
            "states": self.board.rule.states,
            "topology": topology.name,
            "width": box.width,
            "height": box.height,
            "digest": as_hex(cells.digest()),
            **(asdict(self.cycle) if self.cycle else dict.fromkeys(("period", "dx", "dy"))),
            "seconds": self.seconds,
        }


def find_end(spec: WorldSpec, most: int) -> tuple[int, str]:
    """Return the generation at which --until-settled stops, and the outcome of a census."""
    from lifecore.life.analysis.settling import lasting_fate  # A plain run starts sooner.

    found = lasting_fate(spec.board(), most, limits())
    return spec.generation + (most if found.lifespan is None else found.lifespan), found.outcome


def run_headless(
    spec: WorldSpec, generations: int, until_stable: bool, threads: int, keep: int | None = None
) -> RunResult:
    """Step under a progress bar. The generation `keep` is kept on the way."""
    if not (generations or until_stable):
        return RunResult(spec.board(), 0.0)

    if sys.stderr.isatty():
        import_module("blessed")  # The progress bar would import it while the stopwatch runs.
    goal, stopwatch = spec.generation + generations, Stopwatch()

    engine: Engine

    def done() -> int:
        return engine.generation - spec.generation

    def advance(to: int) -> Board:
        with stopwatch:
            engine.advance(to - engine.generation)
        return engine.board()

    def seek() -> RunResult:
        step_size = StepSize(time.monotonic)
        with stopwatch:
            cycle = engine.seek_cycle(0)
            while not cycle and (left := goal - engine.generation):
                cycle = step_size.run(engine, left, _SEEK_SECONDS, searching=True)
        return RunResult(engine.board(), stopwatch.seconds, cycle)

    def step() -> RunResult:
        nonlocal engine
        kept = None
        if keep is not None and keep < goal:
            kept = advance(keep)
            engine = start(kept)  # The old engine's memory holds the cells that are kept.
        return RunResult(advance(goal), stopwatch.seconds, kept=kept)

    def start(board: Board) -> Engine:
        # Each check returns from compiled code to Python, which then acts on any signal too.
        return open_engine(
            board, limits(), threads, lambda: bar({"done": done(), "total": generations})
        )

    with progress_bar("generations") as bar:
        engine = start(spec.board())
        try:
            return seek() if until_stable else step()
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(
                f"Interrupted after {done():,} of {generations:,} generations. Nothing was written."
            )
            raise


def run_in_viewer(
    spec: WorldSpec, generations: int | None, until_stable: bool, threads: int
) -> RunResult:
    """Open the viewer, and return the generation that it had reached when the user quit."""
    from lifecore.life.editing.boolean import copied
    from lifectl.life.viewer.local import LocalSource
    from lifectl.life.viewer.loop import view
    from lifectl.life.viewer.timeline import Timeline

    timeline = Timeline(spec.board(), limits(), threads)
    goal = None if generations is None else spec.generation + generations
    source = LocalSource(timeline, goal, until_stable)
    is_blank = not (timeline.board().cells.bounds().area or spec.rule.b0 or spec.reseed)
    view(source, spec.about.name, playing=not is_blank or goal is not None).join()
    timeline.recover()
    last, kept = timeline.generation, None
    board = replace(timeline.board(), cells=copied(timeline.board().cells))
    if drawn := [at for at, _ in timeline.strokes if at <= last]:
        timeline.go_to(drawn[-1])
        kept = timeline.board()
    return RunResult(board, source.stopwatch.seconds, source.cycle, kept)
