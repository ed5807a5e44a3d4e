"""`life run`: the engines in this process, with no server."""

from typing import Annotated

import typer

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import extent
from lifecore.life.cycle import UNTIL_STABLE_GENERATIONS
from lifecore.life.seeding.setup import Soup, WorldSpec
from lifectl.common.options import JsonFlag
from lifectl.common.output import notice, print_json, say
from lifectl.common.terminal import is_capable, require_terminal
from lifectl.life import summary
from lifectl.life.options import (
    OUTPUT,
    Fields,
    GenerationsOption,
    UntilSettledFlag,
    UntilStableFlag,
    count,
    option_groups,
    pattern_and_grid,
    picture_options,
)
from lifectl.life.stepping import find_end, run_headless, run_in_viewer
from lifectl.life.subject import specified
from lifeservice.settings import usable_cores

app = typer.Typer()

_MOST_THREADS = 1024
_SMALL_CELLS = 1 << 21
_TWO_FRAMES = "The GIF covers one generation. For more, give -n; for a whole loop, --until-stable."


@app.command(
    epilog="Examples:\n\nlifectl life run gosper-gun\n\nlifectl life run acorn -n 1e9 -o acorn.mc"
)
@option_groups(fields=pattern_and_grid, picture=picture_options)
def run(
    fields: Fields,
    picture: Fields,
    n: GenerationsOption = None,
    until_stable: UntilStableFlag = False,
    until_settled: UntilSettledFlag = False,
    output: Annotated[str | None, OUTPUT] = None,
    cores: Annotated[
        str | None, typer.Option("--threads", metavar="T", help="By default, one for each core.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Open the viewer.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Run a pattern or a soup in this process: no server, and nothing stored.

    On a terminal, with none of -n, an --until option, -o and --json, it opens the viewer.
    """
    generations, asked = count(n, "-n"), _threads(cores)
    if until_stable and until_settled:
        raise BadInput("Give --until-stable or --until-settled, not both.")
    if generations is None and (until_stable or until_settled):
        generations = UNTIL_STABLE_GENERATIONS
    display = None
    if output is not None or picture:
        from lifectl.life.drawing.displays import FileDisplay  # Most runs draw nothing.

        display = FileDisplay.checked("-" if output is None else output, picture, as_json)
    spec = specified(fields)

    if watch:
        require_terminal()
    lifespan, outcome = None, "unsettled"
    if until_settled and generations is not None:
        end, outcome = find_end(spec, generations)
        lifespan, generations = end if outcome == "settled" else None, end - spec.generation

    if watch or (is_capable() and generations is None and not (display or as_json)):
        require_terminal()
        threads = asked or usable_cores()
        result = run_in_viewer(spec, generations, until_stable, threads)
    else:
        generations = 1 if generations is None else generations
        threads = asked or (1 if _is_small(spec, generations) else usable_cores())
        goal = spec.generation + generations
        drawn = display.generations(spec.generation, goal) if display and not until_stable else None
        result = run_headless(spec, generations, until_stable, threads, drawn[0] if drawn else None)
    if display and output:
        from lifectl.life.drawing.displays import deliver
        from lifectl.life.drawing.finished_run import FinishedRun

        period = result.cycle.period if result.cycle else None
        first = result.kept.generation if result.kept else spec.generation
        drawn = display.generations(first, result.board.generation, period)
        deliver(display.draw(FinishedRun(spec, result.kept, result.board, drawn, threads)), output)
        if display.format == "gif" and n is None and not (until_stable or until_settled or watch):
            notice(_TWO_FRAMES)

    world = {**result.as_json(), "seed": spec.seed}
    if until_settled:
        world["lifespan"] = lifespan
    if as_json:
        print_json(world)
        return
    lines = [f"{summary.headline(world)}, in {result.seconds:,.3f} s"]
    if until_stable:
        lines.append(summary.stability(world))
    if until_settled:
        lines.append(summary.settling(lifespan, outcome))
    if spec.seed is not None and fields["seed"] is None:
        lines.append(summary.seed_line(spec.seed))
    (notice if output == "-" else say)("\n".join(lines))


def _threads(text: str | None) -> int | None:
    threads = count(text, "--threads")
    if threads is not None and not 1 <= threads <= _MOST_THREADS:
        raise BadInput(f"--threads must be from 1 to {_MOST_THREADS}.")
    return threads


def _is_small(spec: WorldSpec, generations: int) -> bool:
    """Whether no engine would use a second thread. Counting the cores is slow."""
    start = spec.origin.box if isinstance(spec.origin, Soup) else spec.origin.bounds()
    return extent(spec.topology, start.grown(generations * spec.rule.range)).area < _SMALL_CELLS
