"""The `life` commands. Each imports what it needs, so that `life step` starts at once."""

from typing import Annotated

import typer

from lifecore.errors import BadInput
from lifectl.common.options import (
    AtOption,
    JsonFlag,
    connect,
)
from lifectl.common.output import notice, print_json, say
from lifectl.common.writing import sends_command
from lifectl.life import summary
from lifectl.life.options import (
    OUTPUT,
    GenerationsOption,
    GenOption,
    Name,
    PatternArgument,
    RandomOption,
    ReseedFlag,
    RuleOption,
    SeedOption,
    SizeOption,
    TopologyOption,
    UntilStableFlag,
    count,
)
from lifeservice import Command, Snapshot

app = typer.Typer(
    no_args_is_help=True,
    help="Make, step and watch Game of Life worlds.",
    epilog="Examples:\n\nlifectl life run gosper-gun\n\nlifectl life new soup --seed 1",
)


@app.command(
    epilog="Examples:\n\nlifectl life new gun gosper-gun\n\nlifectl life new soup --size 4096x4096"
)
@sends_command(summary.render)
def new(
    name: Name,
    pattern: PatternArgument = None,
    size: SizeOption = None,
    topology: TopologyOption = None,
    rule: RuleOption = None,
    random: RandomOption = None,
    seed: SeedOption = None,
    reseed: ReseedFlag = False,
) -> Command:
    """Make a world from a pattern, or from a random soup."""
    grid = {"size": size, "topology": topology, "rule": rule}
    fields = {"pattern": pattern, **grid, "random": random, "seed": seed, "reseed": reseed}
    return Command(name, "new", fields, "world")


@app.command(epilog="Example: lifectl life step soup -n 1000")
@sends_command(
    summary.render, "The step is still running. To end it, run: lifectl life cancel {name}"
)
def step(
    name: Name, generations: GenerationsOption = None, until_stable: UntilStableFlag = False
) -> Command:
    """Advance a world on the workers."""
    fields = {"generations": count(generations, "-n"), "until_stable": until_stable}
    return Command(name, "step", fields, "world")


def _render_cancelled(world: Snapshot) -> str:
    # A running step's last event goes to whoever sent the step, so the cancel has none.
    return summary.render(world) + ("" if world.events else f"\n{summary.CANCELLED}")


@app.command(epilog="Example: lifectl life cancel soup")
@sends_command(_render_cancelled)
def cancel(name: Name) -> Command:
    """End a world's running step at its last whole round. Queued steps still run."""
    return Command(name, "cancel", kind="world")


@app.command("show", epilog="Example: lifectl life show soup --gen 500")
def show_world(
    ctx: typer.Context,
    name: Name,
    gen: GenOption = None,
    at: AtOption = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Print every cell as O or a dot, and nothing else.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Draw a world to fit the terminal, now or at an earlier generation."""
    from lifectl.life import showing

    if plain and as_json:
        raise BadInput("Give --plain or --json, not both.")
    if at is not None and gen is not None:
        raise BadInput("Give --at or --gen, not both.")
    showing.show(connect(ctx), name, count(gen, "--gen"), at, plain, as_json)


@app.command(
    epilog="Examples:\n\nlifectl life export soup -o soup.rle\n\n"
    "lifectl life export soup -o soup.gif --from-gen 0 --every 10"
)
def export(
    ctx: typer.Context,
    name: Name,
    output: Annotated[str, OUTPUT],
    gen: GenOption = None,
    from_gen: Annotated[
        str | None,
        typer.Option(metavar="G", help="Where a GIF starts; by default, 100 frames back."),
    ] = None,
    every: Annotated[
        str | None,
        typer.Option(metavar="N", help="The generations between a GIF's frames."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a world as a pattern file, a picture or an animation."""
    from lifectl.life import showing

    span = count(gen, "--gen"), count(from_gen, "--from-gen"), count(every, "--every")
    showing.export(connect(ctx), name, output, *span, as_json)


@app.command(epilog="Example: lifectl life watch soup")
def watch(ctx: typer.Context, name: Name, as_json: JsonFlag = False) -> None:
    """Open the full-screen viewer. It starts paused, and follows whoever steps the world.

    Playing at the present steps the world. Stepping back only looks at its history.
    """
    from lifectl.life import showing

    showing.watch(connect(ctx), name, as_json)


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
    from lifectl.life import running

    running.run(ctx.params)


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


@app.command(epilog="Example: lifectl life patterns")
def patterns(as_json: JsonFlag = False) -> None:
    """List the built-in patterns."""
    from lifecore.life.rules.rule import LIFE
    from lifecore.life.seeding.library import BUILT_IN

    for each in BUILT_IN:
        if as_json:
            facts = {
                "rule": each.rule or str(LIFE),
                "population": each.pattern().cells.population(),
            }
            print_json({"name": each.name, "description": each.description, **facts})
        else:
            say(f"{each.name:<16}{each.description}")
