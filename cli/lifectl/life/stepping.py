"""Stepping a plan in this process: to its end, or under the viewer."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import asdict, dataclass
from typing import TypeVar

from lifecore.life.board import Board
from lifecore.life.cells.digest import as_hex
from lifecore.life.cycle import Cycle
from lifecore.life.engines.choice import open_engine
from lifecore.life.formats.write import Output
from lifecore.life.seeding.placement import extent
from lifecore.life.seeding.setup import WorldSpec
from lifectl.common.failures import Interrupted
from lifectl.common.progress import progress_bar
from lifectl.life.displays import FileDisplay, gif_generations
from lifeservice.settings import limits
from lifeservice.store.records import Json

Value = TypeVar("Value")

_SEEK_STRIDE = 4096
_BAR_SECONDS = 0.25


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
    if not (generations or until_stable or gif):
        return RunResult(spec.board(), 0.0)
    from lifectl.life.compiling import Stopwatch, announce_compiling  # A conversion needs no Numba.

    announce_compiling()
    goal, stopwatch = spec.generation + generations, Stopwatch()
    engine = open_engine(spec.board(), limits(), threads)

    def advance(to: int) -> Board:
        with stopwatch:
            engine.advance(to - engine.generation)
        return engine.board()

    def seek() -> RunResult:
        with stopwatch:
            cycle = engine.seek_cycle(0)
            while not cycle and engine.generation < goal:
                cycle = engine.seek_cycle(min(goal - engine.generation, _SEEK_STRIDE))
        return RunResult(engine.board(), stopwatch.seconds, cycle)

    def step() -> RunResult:
        frames = gif_generations(spec.generation, goal) if gif else None
        gif = FileDisplay("gif").encode(map(advance, frames)) if frames else None
        return RunResult(advance(goal), stopwatch.seconds, gif=gif)

    work = seek if until_stable else step
    return _with_bar(work, lambda: engine.generation - spec.generation, generations)


def _with_bar(work: Callable[[], Value], done: Callable[[], int], total: int) -> Value:
    """The work gets a thread of its own, because compiled code does not see Ctrl-C."""
    result: Future[Value] = Future()

    def attempt() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    try:
        with progress_bar("generations") as bar:
            threading.Thread(target=attempt, daemon=True).start()
            while not wait([result], _BAR_SECONDS).done:
                bar({"done": done(), "total": total})
    except KeyboardInterrupt:
        message = f"Interrupted after {done():,} of {total:,} generations. Nothing was written."
        raise Interrupted(message) from None
    return result.result()


def run_in_viewer(
    spec: WorldSpec, generations: int | None, until_stable: bool, threads: int
) -> RunResult:
    """The result is the generation on the screen when the user quits."""
    from lifectl.life.compiling import announce_compiling
    from lifectl.life.viewer.local import LocalSource
    from lifectl.life.viewer.loop import view
    from lifectl.life.viewer.timeline import Timeline

    announce_compiling()
    timeline = Timeline(spec.board(), limits(), threads)
    goal = None if generations is None else spec.generation + generations
    source = LocalSource(timeline, goal, until_stable)
    view(source, spec.about.name, playing=True).join()
    return RunResult(timeline.board(), source.stopwatch.seconds, source.cycle)


def drawn(result: RunResult, spec: WorldSpec, display: FileDisplay, threads: int) -> Output:
    """A GIF of a run whose end was not known beforehand takes a second run."""
    if display.format == "gif" and not result.gif:
        result = run_headless(
            spec, result.board.generation - spec.generation, False, threads, gif=True
        )
    return result.gif or display.encode([result.board])
