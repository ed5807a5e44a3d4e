"""The `life` commands. Each imports what it needs, so that `life step` starts at once."""

import os
from pathlib import Path
from typing import Annotated

import typer

from lifecore.errors import BadInput
from lifectl.life import summary
from lifectl.life.options import (
    OUTPUT,
    GenerationsOption,
    PatternArgument,
    RandomOption,
    ReseedFlag,
    RuleOption,
    SeedOption,
    SizeOption,
    TopologyOption,
    UntilStableFlag,
    count,
    generations_to_step,
)
from lifectl.options import JsonFlag
from lifectl.output import notice, print_json, say

app = typer.Typer(no_args_is_help=True, help="Make, step and watch Game of Life worlds.")

_MOST_THREADS = 1024


@app.command(
    epilog="Examples:\n\nlifectl life run gosper-gun\n\nlifectl life run acorn -n 1e9 -o acorn.mc"
)
def run(
    ctx: typer.Context,
    pattern: PatternArgument = None,
    size: SizeOption = None,
    topology: TopologyOption = None,
    rule: RuleOption = None,
    random: RandomOption = None,
    seed: SeedOption = None,
    reseed: ReseedFlag = False,
    generations: GenerationsOption = None,
    until_stable: UntilStableFlag = False,
    output: Annotated[str | None, OUTPUT] = None,
    threads: Annotated[
        str | None, typer.Option(metavar="T", help="By default, one for each core.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Open the viewer.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Run a pattern or a soup in this process: no server, and nothing stored.

    On a terminal, with none of -n, --until-stable, -o and --json, it opens the viewer.
    """
    from lifectl.life.displays import FileDisplay, deliver, output_format
    from lifectl.life.drawing.terminal import claim_terminal
    from lifectl.life.planning import plan_from
    from lifectl.pet.terminal import is_capable

    most, cores = generations_to_step(generations, until_stable), _threads(threads)
    format = None if output is None else output_format(output, as_json)
    has_goal = generations is not None or until_stable
    watch = watch or (is_capable() and not (has_goal or format or as_json))
    plan = plan_from(ctx.params, Path(), int.from_bytes(os.urandom(4)))
    if watch:
        claim_terminal()

    from lifectl.life import running

    if watch:
        result = running.watch(plan, most if has_goal else None, until_stable, cores)
    else:
        result = running.run(plan, most, until_stable, cores, film=format == "gif")
    if output and format:
        deliver(running.drawn(result, plan, FileDisplay(format, plan.about), cores), output)
    world = {**result.as_json(), "seed": plan.seed}
    if as_json:
        print_json(world)
        return
    lines = [f"{summary.headline(world)}, in {result.seconds:.3g} s"]
    if until_stable:
        moved = (result.cycle.dx, result.cycle.dy) if result.cycle else ()
        lines.append(summary.stability(world["population"], world["period"], *moved))
    if plan.seed is not None and seed is None:
        lines.append(summary.seed_line(plan.seed))
    (notice if output == "-" else say)("\n".join(lines))


@app.command(epilog="Example: lifectl life patterns")
def patterns(as_json: JsonFlag = False) -> None:
    """List the built-in patterns."""
    from lifecore.life.patterns import BUILT_IN

    for each in BUILT_IN:
        if as_json:
            print_json({"name": each.name, "description": each.description})
        else:
            say(f"{each.name:<16}{each.description}")


def _threads(text: str | None) -> int:
    from lifeservice.private.home import usable_cores

    threads = count(text, "--threads")
    if threads is not None and not 1 <= threads <= _MOST_THREADS:
        raise BadInput(f"--threads must be from 1 to {_MOST_THREADS}.")
    return threads or usable_cores()
