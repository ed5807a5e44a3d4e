"""Step a world in this process: to its end, or under the viewer."""

import sys
import time
from dataclasses import asdict, dataclass
from importlib import import_module

from lifecore.life.board import Board
from lifecore.life.cells.digest import as_hex
from lifecore.life.cells.geometry import extent
from lifecore.life.cycle import Cycle
from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.step_size import StepSize
from lifecore.life.formats.write import Output
from lifecore.life.seeding.setup import WorldSpec
from lifectl.common.output import Json
from lifectl.common.progress import progress_bar
from lifectl.life.displays import FileDisplay, gif_generations
from lifeservice.settings import limits

_SEEK_SECONDS = 0.5


@dataclass(frozen=True)
class RunResult:
    board: Board
    seconds: float
    cycle: Cycle | None = None
    gif: Output | None = None
    """The GIF, if one was drawn on the way."""

    def as_json(self) -> Json:
        cells, topology = self.board.cells, self.board.topology
        box = topology.box if topology.finite else extent(topology, cells.bounds())
        return {
            "generation": self.board.generation,
            "population": cells.population(),
            "rule": str(self.board.rule),
            "topology": topology.name,
            "width": box.width,
            "height": box.height,
            "digest": as_hex(cells.digest()),
            **(asdict(self.cycle) if self.cycle else dict.fromkeys(("period", "dx", "dy"))),
            "seconds": self.seconds,
        }


def run_headless(
    spec: WorldSpec, generations: int, until_stable: bool, threads: int, gif: bool
) -> RunResult:
    """Step under a progress bar. With `gif`, draw the last generations on the way."""
    if not (generations or until_stable or gif):
        return RunResult(spec.board(), 0.0)
    from lifectl.life.compiling import Stopwatch, announce_compiling  # A conversion needs no Numba.

    announce_compiling()
    if sys.stderr.isatty():
        import_module("blessed")  # The progress bar would import it while the stopwatch runs.
    goal, stopwatch = spec.generation + generations, Stopwatch()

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
        frames = gif_generations(spec.generation, goal) if gif else None
        animation = FileDisplay("gif").encode(map(advance, frames)) if frames else None
        return RunResult(advance(goal), stopwatch.seconds, gif=animation)

    with progress_bar("generations") as bar:
        # Each check returns from compiled code to Python, which then acts on any signal too.
        engine = open_engine(
            spec.board(), limits(), threads, lambda: bar({"done": done(), "total": generations})
        )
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
    from lifectl.life.compiling import announce_compiling
    from lifectl.life.viewer.local import LocalSource
    from lifectl.life.viewer.loop import view
    from lifectl.life.viewer.timeline import Timeline

    announce_compiling()
    timeline = Timeline(spec.board(), limits(), threads)
    goal = None if generations is None else spec.generation + generations
    source = LocalSource(timeline, goal, until_stable)
    view(source, spec.about.name, playing=True).join()
    timeline.recover()
    return RunResult(timeline.board(), source.stopwatch.seconds, source.cycle)


def encode_result(result: RunResult, spec: WorldSpec, display: FileDisplay, threads: int) -> Output:
    """Return the result as a file. A GIF whose end was not known beforehand takes a second run."""
    if display.format == "gif" and not result.gif:
        result = run_headless(
            spec, result.board.generation - spec.generation, False, threads, gif=True
        )
    return result.gif or display.encode([result.board])
