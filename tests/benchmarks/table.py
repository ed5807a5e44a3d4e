"""One line of the benchmark's table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """Our figure beside a peer's from the same run. `theirs` is None if the peer is missing.

    The target bounds ours / theirs: `at_least` for rates, `at_most` for times and sizes.
    """

    work: str
    peer: str
    ours: float
    theirs: float | None
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def missed(self):
        if self.theirs is None:
            return False
        ratio = self.ours / self.theirs
        return ratio < (self.at_least or 0) or ratio > (self.at_most or float("inf"))

    def __str__(self):
        cells = [self.work, f"{_figure(self.ours)} {self.unit}", self.peer]
        if self.theirs is None:
            cells += ["not installed", "", ""]
        else:
            target = f"≥ {self.at_least:g}" if self.at_least else ""
            target += f"≤ {self.at_most:g}" if self.at_most else ""
            target += " **missed**" if self.missed else ""
            cells += [_figure(self.theirs), f"{self.ours / self.theirs:.2f}", target]
        return "| " + " | ".join(cells) + " |"


def _figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


HEADER = "| work | ours | beside | theirs | ratio | target |\n" + "| --- " * 6 + "|"
