"""A progress bar on stderr, which appears only on a terminal and only if there is a wait."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from blessed import Terminal


OnProgress = Callable[[Mapping[str, Any]], None]

_REDRAW_SECONDS = 0.2
_BAR_CELLS = 20
_MARGIN = 3  # The terminal echoes ^C after the bar. If that wrapped, the bar could not be erased.
_HIGHEST_RATE = 1e12  # Beyond it, HashLife's rate says nothing.
_LONGEST_ESTIMATE = timedelta(days=1000).total_seconds()

_drawn_on: "Terminal | None" = None


@contextmanager
def progress_bar(unit: str) -> Iterator[OnProgress]:
    """Yield a function to call, as often as is handy, with `{"done": ..., "total": ...}`.

    That may also have a `unit` of its own.
    """
    is_wanted = sys.stderr.isatty() and os.getenv("TERM") != "dumb"
    started = drawn = time.monotonic()

    def update(progress: Mapping[str, Any]) -> None:
        nonlocal drawn
        if progress["done"] >= progress["total"]:
            erase_bar()
        elif is_wanted and (now := time.monotonic()) >= drawn + _REDRAW_SECONDS:
            drawn = now
            counts = int(progress["done"]), int(progress["total"])
            _draw(_bar(*counts, progress.get("unit", unit), now - started))

    try:
        yield update
    finally:
        erase_bar()


def erase_bar() -> None:
    """Clear the bar's line for other text. The next update draws the bar again."""
    global _drawn_on
    if _drawn_on:
        _draw("")
        _drawn_on = None


def _bar(done: int, total: int, unit: str, seconds: float) -> str:
    share = min(done / max(total, 1), 1)
    text = f"[{'#' * int(share * _BAR_CELLS):{_BAR_CELLS}}] {done:,} of {total:,} {unit}"
    if 0 < done < _HIGHEST_RATE * seconds:
        text += f", {done / seconds:,.0f} a second"
    if share and (left := seconds / share - seconds) < _LONGEST_ESTIMATE:
        text += f", {timedelta(seconds=round(left))} left"
    return text


def _draw(text: str) -> None:
    from lifectl.common.screen import output_terminal

    global _drawn_on
    with suppress(OSError):
        terminal = _drawn_on = _drawn_on or output_terminal(sys.stderr)
        line = terminal.truncate(text, (terminal.width or 80) - _MARGIN)
        print(f"\r{line}{terminal.clear_eol}", end="", file=terminal.stream, flush=True)
