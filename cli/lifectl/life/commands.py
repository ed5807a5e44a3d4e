"""The `life` group. A command's module is imported only when it is run or described."""

from collections.abc import Iterator, Mapping
from typing import Any

import typer
from typer.core import TyperGroup

from lifectl.common.typer_internals import Command, load_command
from lifectl.life.compiling import announce_compiling

_MODULES = {
    **dict.fromkeys(("new", "step", "cancel", "list"), "worlds"),
    **dict.fromkeys(("show", "export", "watch"), "showing"),
    "run": "running",
    **dict.fromkeys(("set", "clear", "paste", "rule", "undo", "diff"), "editing"),
    **dict.fromkeys(("identify", "census"), "analysis"),
    "plot": "plotting",
    "patterns": "patterns",
    "rules": "rule_families",
}


class _Commands(Mapping[str, Command]):
    def __getitem__(self, name: str) -> Command:
        return load_command(f"lifectl.life.{_MODULES[name]}", name)

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULES)

    def __len__(self) -> int:
        return len(_MODULES)


class _LazyGroup(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _Commands()  # type: ignore[assignment]


app = typer.Typer(
    cls=_LazyGroup,
    no_args_is_help=True,
    help="Make, edit, step, study and watch Game of Life worlds.",
    epilog="Examples:\n\nlifectl life run gosper-gun\n\nlifectl life new soup --seed 1",
)


@app.callback()
def _before_any() -> None:
    announce_compiling()
