"""A progress bar on stderr, which appears only on a terminal and only if there is a wait."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

    from lifeservice.runtime.waiting import OnProgress
    from lifeservice.store.records import Json


@contextmanager
def progress_bar(unit: str) -> Iterator["OnProgress"]:
    """Yield a function to call with `{"done": ..., "total": ...}`."""
    bar: Progress | None = None

    def update(progress: "Json") -> None:
        nonlocal bar
        if not sys.stderr.isatty():
            return
        bar = bar or _start()
        done, total = int(progress["done"]), int(progress["total"])
        # A share, because counts can be too large for the bar's floats.
        share, text = done / max(total, 1), f"{done:,} of {total:,} {unit}"
        bar.update(bar.task_ids[0], completed=share, description=text)

    try:
        yield update
    finally:
        if bar:
            bar.stop()


def _start() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("", total=1)
    bar.start()
    return bar
