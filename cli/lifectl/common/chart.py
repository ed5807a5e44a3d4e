"""Line charts, in the terminal or as a file. Both libraries are slow to import, so load late."""

import io
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import ceil, floor
from typing import Any, Literal

from lifecore.text import escape_controls
from lifectl.common.terminal import has_colour, printable

Series = Mapping[str, Sequence[tuple[float, float]]]
Colour = tuple[int, int, int]

_WIDEST, _HIGHEST, _SPARE_ROWS = 160, 22, 3
_FRAME = str.maketrans("─│┌┐└┘┤├┬┴┼", "-|+++++++++")


@dataclass(frozen=True)
class _Axis:
    """An axis with round ticks. Its values are mapped to 0..1, as they may not fit in a float."""

    low: Fraction
    span: Fraction
    step: Fraction

    @staticmethod
    def over(low: float, high: float, ticks: int) -> "_Axis":
        span = Fraction(high) - Fraction(low) or Fraction(1)
        least = span / ticks
        if isinstance(high, int):
            least = max(least, Fraction(1))
        unit = Fraction(10) ** _decimal(least).adjusted()
        step = next(unit * each for each in (1, 2, 5, 10) if unit * each >= least)
        return _Axis(Fraction(low), span, step)

    def places(self, values: Sequence[float]) -> list[float]:
        low, span = (int(each) if each.denominator == 1 else each for each in (self.low, self.span))
        return [float((value - low) / span) for value in values]

    def ticks(self) -> tuple[list[float], list[str]]:
        steps = range(ceil(self.low / self.step), floor((self.low + self.span) / self.step) + 1)
        values = [each * self.step for each in steps]
        return [float((each - self.low) / self.span) for each in values], list(map(_label, values))


def line_chart(
    series: Series, *, x_label: str = "", title: str = "", size: tuple[int, int] | None = None
) -> str:
    """Return a chart that fits the terminal, with a legend if there are several series."""
    import plotext

    columns, rows = shutil.get_terminal_size()
    columns, rows = size or (min(columns, _WIDEST), min(rows - _SPARE_ROWS, _HIGHEST))
    across, up = _axes(series, max(columns // 14, 1), max(rows // 3, 1))
    figure = plotext.figure
    figure.clear()
    plotext.terminal.limit(False, False)
    figure.plot_size(max(columns, 20), max(rows, 8))
    figure.theme("simple")
    for name, points in series.items():
        xs, ys = across.places([x for x, _ in points]), up.places([y for _, y in points])
        line = figure.signal(xs, ys, marker="braille")
        line.lines()
        if len(series) > 1:
            line.label(_one_line(name))
        figure.draw(line)
    for name, axis in (("x", across), ("y", up)):
        figure.ruler(name).lim(0, 1)
        figure.ruler(name).ticks(*axis.ticks())
    figure.title(_one_line(title) or None)
    figure.label(_one_line(x_label) or None, "x")
    text = printable(figure.build().string(colorless=not has_colour()))
    text = text if printable("█") == "█" else text.translate(_FRAME)
    return "\n".join(line.rstrip() for line in text.splitlines())


def chart_file(
    points: Sequence[tuple[float, float]],
    format: Literal["png", "svg"],
    *,
    labels: tuple[str, str],
    title: str,
    colours: tuple[Colour, Colour, Colour],
) -> bytes:
    """Return a chart of one series. `colours` are the background's, the text's and the line's."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    paper, ink, pen = ("#{:02x}{:02x}{:02x}".format(*each) for each in colours)
    inked = ("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color")
    across, up = _axes({"": points}, 8, 8)
    settings: Any = {**dict.fromkeys(inked, ink), "text.parse_math": False, "svg.hashsalt": "."}
    with rc_context(settings):
        figure = Figure((8, 4.5), 150, facecolor=paper, layout="constrained")
        axes = figure.add_subplot(facecolor=paper, xlim=(0, 1), ylim=(0, 1.04))
        xs, ys = across.places([x for x, _ in points]), up.places([y for _, y in points])
        axes.plot(xs, ys, color=pen, linewidth=1, marker="." if len(xs) < 50 else "")
        axes.set(title=_one_line(title), xlabel=labels[0], ylabel=labels[1])
        axes.set_xticks(*across.ticks())
        axes.set_yticks(*up.ticks())
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color=ink, alpha=0.12)
        figure.savefig(file := io.BytesIO(), format=format, metadata={"Date": None})
    return file.getvalue()


def _axes(series: Series, x_ticks: int, y_ticks: int) -> tuple[_Axis, _Axis]:
    points = [point for each in series.values() for point in each] or [(0, 0)]
    xs, ys = zip(*points, strict=True)
    return _Axis.over(min(xs), max(xs), x_ticks), _Axis.over(min(0, *ys), max(ys), y_ticks)


def _decimal(value: Fraction) -> Decimal:
    return (Decimal(value.numerator) / value.denominator).normalize()


def _label(value: Fraction) -> str:
    number = _decimal(value)
    full, short = f"{number:,f}", f"{number:e}".replace("+", "")
    return full if abs(number) < 10**7 else min(short, full, key=len)


def _one_line(text: str) -> str:
    return escape_controls(text).replace("\n", " ")[:80]
