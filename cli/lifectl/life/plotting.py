"""`life plot`: population over generations."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Annotated

import typer

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.engines.choice import open_engine
from lifecore.life.pictures.palette import Theme
from lifecore.life.pictures.samples import sampled
from lifecore.life.pictures.style import parse_theme
from lifecore.text import escape_controls, quote
from lifectl.common.chart import chart_file, line_chart
from lifectl.common.files import check_writable, write_output
from lifectl.common.options import JsonFlag, connect
from lifectl.common.output import print_json, say
from lifectl.common.progress import progress_bar
from lifectl.life.options import count, option_groups
from lifectl.life.subject import Subject, pattern_or_world
from lifectl.life.summary import figure
from lifeservice.settings import limits, usable_cores

app = typer.Typer()

Samples = Sequence[tuple[int, int]]

_GENERATIONS = 1000
_LABELS = "generation", "population"


@app.command(
    epilog="Examples:\n\nlifectl life plot acorn -n 6000\n\n"
    "lifectl life plot --world soup -o soup.svg"
)
@option_groups(subject=pattern_or_world)
def plot(
    ctx: typer.Context,
    subject: Subject,
    n: Annotated[
        str | None,
        typer.Option("-n", metavar="GENERATIONS", help="How far ahead; 1000 by default."),
    ] = None,
    every: Annotated[
        str | None,
        typer.Option(metavar="N", help="The gap between samples. By default up to 1000 are taken."),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="A .png, .svg or .csv; - is CSV."),
    ] = None,
    theme: Annotated[
        str | None, typer.Option(metavar="dark|light", help="For a .png or .svg; dark by default.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Chart a pattern's population over the generations.

    With --world and no -n, it charts the world's history up to --gen.
    """
    generations, gap, colours = count(n, "-n"), count(every, "--every"), parse_theme(theme)
    if output is not None:
        _check_output(output, as_json)
    samples: Samples = ()
    if subject.world is not None and generations is None:
        with progress_bar("generations") as bar:
            samples = connect(ctx).populations(
                subject.world, last=subject.generation, every=gap, on_progress=bar
            )
    if len(samples) < 2:
        samples = _ahead(subject.board(), _GENERATIONS if generations is None else generations, gap)

    if output is not None:
        write_output(output, [_encode(samples, output, subject.name, colours)])
    if as_json:
        for sample in samples:
            print_json(dict(zip(_LABELS, sample, strict=True)))
    elif output is None:
        say(line_chart({"": samples}, x_label="generation", title=f"Population of {subject.name}"))
        say(_described(samples))
    elif output != "-":
        say(f"{_described(samples)}\nWrote {len(samples):,} samples to {escape_controls(output)}")


def _check_output(name: str, as_json: bool) -> None:
    if name == "-" and as_json:
        raise BadInput("-o - and --json would both print to stdout. Name a file, or drop --json.")
    if name != "-" and not name.lower().endswith((".png", ".svg", ".csv")):
        raise BadInput(
            f"The extension of {quote(name)} names no kind of chart. "
            "Use .png, .svg or .csv, or - for CSV on standard output."
        )
    check_writable(name)


def _ahead(board: Board, generations: int, every: int | None) -> Samples:
    first = board.generation
    samples: list[tuple[int, int]] = []
    wanted = [*sampled(first, first + generations, every=every), first + generations]
    with progress_bar("generations") as bar:

        def report() -> None:
            bar({"done": samples[-1][0] - first if samples else 0, "total": generations})

        engine = open_engine(board, limits(), usable_cores(), report)
        if hasattr(engine, "goal"):
            engine.goal = wanted[-1]  # So that a pattern that explodes is refused early.
        for generation in wanted:
            engine.advance(generation - engine.generation)
            samples.append((generation, engine.population()))
    return samples


def _encode(samples: Samples, name: str, subject: str, theme: Theme) -> bytes:
    if name == "-" or name.lower().endswith(".csv"):
        return "".join(f"{x},{y}\n" for x, y in (_LABELS, *samples)).encode()
    return chart_file(
        samples,
        "png" if name.lower().endswith(".png") else "svg",
        labels=_LABELS,
        title=PurePath(subject).name,
        colours=(theme.background, theme.text, theme.alive),
    )


def _described(samples: Samples) -> str:
    (peak_at, peak), (end_at, end) = max(samples, key=lambda sample: sample[1]), samples[-1]
    gap = samples[1][0] - samples[0][0] if len(samples) > 1 else 1
    highest = "Its peak is" if gap == 1 else f"Sampled every {figure(gap)}, its peak is"
    return (
        f"{highest} {figure(peak)} at generation {figure(peak_at)}. "
        f"It ends with {figure(end)} at {figure(end_at)}."
    )
