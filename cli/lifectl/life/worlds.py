"""`life new`, `step`, `cancel` and `list`. Only `new` loads NumPy, so a step is sent at once."""

import typer

from lifectl.common.options import JsonFlag, connect
from lifectl.common.output import notice, print_json, say
from lifectl.common.writing import sends_command
from lifectl.life import summary
from lifectl.life.options import (
    Fields,
    GenerationsOption,
    Name,
    UntilSettledFlag,
    UntilStableFlag,
    count,
    option_groups,
    pattern_and_grid,
)
from lifeservice import Command, Snapshot

app = typer.Typer()


@app.command(
    epilog="Examples:\n\nlifectl life new gun gosper-gun\n\nlifectl life new soup --size 4096x4096"
)
@sends_command(summary.render)
@option_groups(fields=pattern_and_grid)
def new(name: Name, fields: Fields) -> Command:
    """Make a world from a pattern, or from a random soup."""
    return Command(name, "new", fields, "world")


@app.command(epilog="Example: lifectl life step soup -n 1000")
@sends_command(
    summary.render,
    "The step is still running. To end it, run: lifectl life cancel {name}",
    remark=summary.ran_out,
)
def step(
    name: Name,
    generations: GenerationsOption = None,
    until_stable: UntilStableFlag = False,
    until_settled: UntilSettledFlag = False,
) -> Command:
    """Advance a world on the workers."""
    until = {"until_stable": until_stable, "until_settled": until_settled}
    fields = {"generations": count(generations, "-n"), **until}
    return Command(name, "step", fields, "world")


def _render_cancelled(world: Snapshot) -> str:
    # A running step's last event goes to whoever sent the step, so the cancel has none.
    return summary.render(world) + ("" if world.events else f"\n{summary.CANCELLED}")


@app.command(epilog="Example: lifectl life cancel soup")
@sends_command(_render_cancelled)
def cancel(name: Name) -> Command:
    """End a world's running step at its last whole round. Queued steps still run."""
    return Command(name, "cancel", kind="world")


@app.command("list", epilog="Example: lifectl life list")
def list_worlds(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """List the worlds."""
    worlds = connect(ctx).states("world")
    if as_json:
        for world in worlds:
            print_json(world)
    elif worlds:
        say(summary.table(worlds))
    else:
        notice("There are no worlds yet. To make one, run: lifectl life new NAME")
