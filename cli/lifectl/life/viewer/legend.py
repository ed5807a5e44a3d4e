"""The viewer's keys: the commonest below the picture, and all of them under `?`."""

from functools import cache

import typer

ACCENT = 86

_HELP = (
    ("space p", "play or pause"),
    ("n . b ,", "one generation on, or back"),
    ("+ -", "faster, slower"),
    ("g", "go to a generation, such as 5206, 1e9, +100 or -30"),
    ("r e", "reset to the first generation; go to the latest"),
    ("←↑↓→ hjkl", "pan"),
    ("i o f", "zoom in, zoom out, fit"),
    ("c", "centre on a cell, such as 100,-250"),
    ("wheel", "zoom at the pointer"),
    ("left drag", "pan"),
    ("right drag", "draw, or erase if it starts on a cell in the pen's state"),
    ("d", "drawing mode: the left button draws, and the right pans"),
    ("[ ]", "the pen's state"),
    ("u", "undo"),
    ("q Esc", "quit"),
)


def help_lines() -> list[str]:
    return ["", *(f"  {_key(f'{keys:<11}')} {action}" for keys, action in _HELP), ""]


@cache
def key_lines(playing: bool, drawing: bool, width: int) -> list[str]:
    """Return the key legend, which takes the same room in every mode."""
    keys = [
        ("space", "pause" if playing else "play "),
        *(("n", "step"), ("u", "undo") if drawing else ("b", "back"), ("+/-", "speed")),
        *(("i/o", "zoom"), ("f", "fit"), ("d", "done" if drawing else "draw")),
        *(("?", "keys"), ("q", "quit")),
    ]
    lines: list[list[str]] = []
    room = 0
    for key, action in keys:
        if (length := len(key) + 1 + len(action)) > room:
            lines.append([])
            room = width
        lines[-1].append(f"{_key(key)} {action}")
        room -= length + 2
    return ["  ".join(line) for line in lines]


def _key(text: str) -> str:
    return typer.style(text, fg=ACCENT, bold=True)
