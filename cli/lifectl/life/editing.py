"""`life set`, `clear`, `paste`, `rule`, `undo` and `diff`."""

from typing import Annotated

import typer

from lifectl.common.options import JsonFlag, connect
from lifectl.common.output import Json, print_json, say
from lifectl.common.writing import sends_command
from lifectl.life import summary
from lifectl.life.options import Name, count
from lifeservice import Command

app = typer.Typer()

_sends_edit = sends_command(summary.render, "The edit is stored, and will be made in its turn.")


@app.command("set", epilog="Example: lifectl life set lab --xy 0,0 --xy 1,0 --xy 2,0")
@_sends_edit
def set_cells(
    name: Name,
    xy: Annotated[
        list[str], typer.Option(metavar="X,Y", help="A cell; y grows downward. Repeatable.")
    ],
    state: Annotated[str, typer.Option(metavar="S", help="Their state; 0 kills them.")] = "1",
) -> Command:
    """Bring cells to life, or put them in another state."""
    return Command(name, "set", {"xy": xy, "state": count(state, "--state")}, "world")


@app.command(epilog="Example: lifectl life clear lab --box -20,-20,40,40 --outside")
@_sends_edit
def clear(
    name: Name,
    box: Annotated[
        str | None, typer.Option(metavar="X,Y,W,H", help="A top left corner, a width and a height.")
    ] = None,
    outside: Annotated[
        bool, typer.Option("--outside", help="Keep the box, and kill the rest.")
    ] = False,
) -> Command:
    """Kill all cells, those in a box, or those outside it."""
    return Command(name, "clear", {"box": box, "outside": outside}, "world")


@app.command(epilog="Example: lifectl life paste lab glider --xy 20,0 --flip x --advance 1")
@_sends_edit
def paste(
    name: Name,
    pattern: Annotated[
        str,
        typer.Argument(
            metavar="PATTERN",
            help="A file, - for stdin, a built-in name, an apgcode, RLE text or soup:SEED.",
        ),
    ],
    xy: Annotated[
        str, typer.Option(metavar="X,Y", help="Where the top left corner of its live cells goes.")
    ],
    advance: Annotated[
        str, typer.Option(metavar="N", help="First run it this long, under the world's rule.")
    ] = "0",
    flip: Annotated[
        str | None, typer.Option(metavar="x|y", help="Then flip it; x swaps left and right.")
    ] = None,
    rotate: Annotated[
        str, typer.Option(metavar="90|180|270", help="Then turn it clockwise.")
    ] = "0",
    mode: Annotated[
        str,
        typer.Option(metavar="or|xor|copy", help="Add its cells, toggle them, or replace its box."),
    ] = "or",
    marks: Annotated[
        bool, typer.Option("--marks", help="Keep the marks of a pattern under a History rule.")
    ] = False,
) -> Command:
    """Put a pattern into a world."""
    turning = {"advance": count(advance, "--advance"), "flip": flip, "rotate": rotate}
    fields = {"pattern": pattern, "xy": xy, **turning, "mode": mode, "marks": marks}
    return Command(name, "paste", fields, "world")


@app.command("rule", epilog="Example: lifectl life rule lab HighLife")
@_sends_edit
def set_rule(
    name: Name,
    rule: Annotated[
        str, typer.Argument(metavar="RULE", help="Such as B36/S23, WireWorld or FILE.rule.")
    ],
    marks: Annotated[
        bool, typer.Option("--marks", help="Run a History rule with all its states.")
    ] = False,
) -> Command:
    """Change a world's rule from this generation on."""
    return Command(name, "rule", {"rule": rule, "marks": marks}, "world")


@app.command(epilog="Example: lifectl life undo lab")
@_sends_edit
def undo(name: Name) -> Command:
    """Take back the latest edit or step that still stands. The log keeps both."""
    return Command(name, "undo", kind="world")


@app.command(
    epilog="Examples:\n\nlifectl life diff lab branch\n\nlifectl life diff lab lab --at-a 3"
)
def diff(
    ctx: typer.Context,
    a: Annotated[str, typer.Argument(metavar="A", help="A world.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Another, or the same.")],
    gen: Annotated[
        str | None, typer.Option(metavar="G", help="Compare both at this generation.")
    ] = None,
    at_a: Annotated[
        str | None, typer.Option(metavar="VERSION|TIME", help="Take A as it was then.")
    ] = None,
    at_b: Annotated[
        str | None, typer.Option(metavar="VERSION|TIME", help="Take B as it was then.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare the cells of two worlds."""
    found = connect(ctx).diff(a, b, generation=count(gen, "--gen"), at_a=at_a, at_b=at_b)
    if as_json:
        print_json(found)
    else:
        say(_described(found))


def _described(found: Json) -> str:
    a, b, figure = found["a"], found["b"], summary.figure
    if a == b:
        a, b = (f"{a} at version {found[f'version_{side}']}" for side in "ab")
    if found["box"] is None:
        return f"{a} and {b} have the same cells."
    lines = [
        f"Only in {a}: {figure(found['only_a'])}",
        f"Only in {b}: {figure(found['only_b'])}",
        f"In both: {figure(found['both'])}",
    ]
    if found["differing_state"]:
        lines[-1] += f", and {figure(found['differing_state'])} of them in different states"
    return "\n".join([*lines, f"They differ within --box {','.join(map(str, found['box']))}"])
