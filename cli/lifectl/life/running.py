"""`life run`: the engines in this process, with no server."""

from typing import Annotated

import typer

from lifecore.errors import BadInput
from lifecore.life.cycle import UNTIL_STABLE_GENERATIONS
from lifectl.common.options import JsonFlag
from lifectl.common.output import notice, print_json, say
from lifectl.common.terminal import is_capable, require_terminal
from lifectl.life import summary
from lifectl.life.displays import FileDisplay, deliver, output_format
from lifectl.life.options import (
    OUTPUT,
    Fields,
    GenerationsOption,
    UntilStableFlag,
    count,
    option_groups,
    pattern_and_grid,
)
from lifectl.life.stepping import encode_result, run_headless, run_in_viewer
from lifectl.life.subject import specified
from lifeservice.settings import usable_cores

app = typer.Typer()

_MOST_THREADS = 1024


@app.command(
    epilog="Examples:\n\nlifectl life run gosper-gun\n\nlifectl life run acorn -n 1e9 -o acorn.mc"
)
@option_groups(fields=pattern_and_grid)
def run(
    fields: Fields,
    n: GenerationsOption = None,
    until_stable: UntilStableFlag = False,
    output: Annotated[str | None, OUTPUT] = None,
    cores: Annotated[
        str | None, typer.Option("--threads", metavar="T", help="By default, one for each core.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Open the viewer.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Run a pattern or a soup in this process: no server, and nothing stored.

    On a terminal, with none of -n, --until-stable, -o and --json, it opens the viewer.
    """
    generations, threads = count(n, "-n"), _threads(cores)
    if generations is None and until_stable:
        generations = UNTIL_STABLE_GENERATIONS
    format = None if output is None else output_format(output, as_json)
    spec = specified(fields)

    if watch or (is_capable() and generations is None and not (format or as_json)):
        require_terminal()
        result = run_in_viewer(spec, generations, until_stable, threads)
    else:
        generations = 1 if generations is None else generations
        result = run_headless(spec, generations, until_stable, threads, gif=format == "gif")
    if format:
        deliver(encode_result(result, spec, FileDisplay(format, spec.about), threads), output)

    world = {**result.as_json(), "seed": spec.seed}
    if as_json:
        print_json(world)
        return
    lines = [f"{summary.headline(world)}, in {result.seconds:,.3f} s"]
    if until_stable:
        lines.append(summary.stability(world))
    if spec.seed is not None and fields["seed"] is None:
        lines.append(summary.seed_line(spec.seed))
    (notice if output == "-" else say)("\n".join(lines))


def _threads(text: str | None) -> int:
    threads = count(text, "--threads")
    if threads is not None and not 1 <= threads <= _MOST_THREADS:
        raise BadInput(f"--threads must be from 1 to {_MOST_THREADS}.")
    return threads or usable_cores()
