"""`lifectl pet ...`. Each command imports what only it needs, so that feeding starts quickly."""

from collections.abc import Sequence
from typing import Annotated

import typer

from lifecore.errors import BadInput
from lifecore.pet import ACTIONS
from lifecore.quantities import parse_seconds
from lifecore.text import quote
from lifectl.common.options import (
    AtOption,
    JsonFlag,
    connect,
)
from lifectl.common.output import notice, print_json, say
from lifectl.common.writing import sends_command
from lifectl.pet.display import EVENTS_IN_A_TURN, STYLES, display_for, render
from lifeservice import Command

app = typer.Typer(
    help="Keep a pet: feed it, clean it, play with it, and see what it becomes.",
    epilog="Examples:\n\nlifectl pet feed\n\nlifectl pet run",
    no_args_is_help=True,
)

_INPUTS = ("manual", "auto", "file", "preloaded")
_PRESETS = ("classic", "easy", "companion")

Name = Annotated[
    str | None,
    typer.Argument(
        metavar="NAME",
        help="The pet. By default LIFECTL_PET, else the only living pet, else the last to die.",
    ),
]
# Choices are plain text, checked by `_chosen`: Typer would load pydantic to check an enum.
PresetOption = Annotated[
    str,
    typer.Option(metavar="|".join(_PRESETS), autocompletion=lambda: _PRESETS, help="The rules."),
]
StyleOption = Annotated[
    str,
    typer.Option(
        metavar="|".join(STYLES), autocompletion=lambda: STYLES, help="naive is the raw data."
    ),
]


@app.command(
    epilog="Examples:\n\nlifectl pet new rex\n\nlifectl pet new bo --preset easy --tick 1m"
)
@sends_command(render)
def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What to call it.")],
    preset: PresetOption = "classic",
    rules: Annotated[
        str | None,
        typer.Option(metavar="FILE.toml", help="Changes to the preset; see `lifectl pet rules`."),
    ] = None,
    tick: Annotated[
        str | None,
        typer.Option(metavar="DURATION", help="Live in real time, with a turn this often."),
    ] = None,
) -> Command:
    """Lay a new egg."""
    return Command(name, "new", {"preset": preset, "rules": rules, "tick": tick}, "pet")


def _add_action(action: str, help: str) -> None:
    @app.command(action, help=help, epilog=f"Example: lifectl pet {action} rex")
    @sends_command(render)
    def act(name: Name = None) -> Command:
        return Command(name, action, kind="pet")


for _action, _help in ACTIONS.items():
    _add_action(_action, _help)


@app.command(epilog="Examples:\n\nlifectl pet show rex\n\nlifectl pet show rex --at 2h")
def show(
    ctx: typer.Context,
    name: Name = None,
    at: AtOption = None,
    style: StyleOption = "pretty",
    as_json: JsonFlag = False,
) -> None:
    """Show the pet, now or in the past."""
    display = display_for(_chosen(style, STYLES, "--style"))
    client = connect(ctx)
    name = client.default_pet() if name is None else name
    pet = client.show(name, at=at, kind="pet", events=EVENTS_IN_A_TURN)
    if as_json:
        print_json(pet.state)
    else:
        say(display(pet))


@app.command(
    epilog="Examples:\n\nlifectl pet run rex\n\nlifectl pet run --input preloaded --style naive"
)
def run(
    ctx: typer.Context,
    name: Name = None,
    input: Annotated[
        str | None,
        typer.Option(
            metavar="|".join(_INPUTS),
            autocompletion=lambda: _INPUTS,
            help="manual (the default) waits for you; auto plays wait when a tick passes with no "
            "key; file plays --file; preloaded plays a built-in game on a new egg.",
        ),
    ] = None,
    file: Annotated[
        str | None, typer.Option("--file", metavar="FILE", help="Actions to play, one a line.")
    ] = None,
    tick: Annotated[
        str | None,
        typer.Option(
            metavar="DURATION",
            help="The time between turns: 2s for auto, and 0.4s when you watch the last two.",
        ),
    ] = None,
    style: StyleOption = "pretty",
    as_json: JsonFlag = False,
) -> None:
    """Play, with single keys on a terminal or words from a pipe. Leaving keeps the pet."""
    from lifectl.pet.game import run_game

    source = _chosen(input or ("manual" if file is None else "file"), _INPUTS, "--input")
    display = display_for(_chosen(style, STYLES, "--style"), in_game=True)
    seconds = None if tick is None else parse_seconds(tick, "--tick")
    run_game(connect(ctx), name, source, file, seconds, None if as_json else display)


@app.command(epilog="Example: lifectl pet hint rex")
def hint(ctx: typer.Context, name: Name = None, as_json: JsonFlag = False) -> None:
    """Search ahead for the best next action."""
    from lifectl.pet.hints import in_words

    advice = connect(ctx).hint(name)
    if as_json:
        print_json(advice)
    else:
        say(in_words(advice))


@app.command("list", epilog="Example: lifectl pet list")
def list_pets(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """List the living pets and the graveyard."""
    from lifectl.pet.roster import roster

    pets = connect(ctx).states("pet")
    if as_json:
        for pet in pets:
            print_json(pet)
    elif pets:
        say(roster(pets))
    else:
        notice("There are no pets yet. To lay an egg, run: lifectl pet new NAME")


@app.command(epilog="Example: lifectl pet rules --preset easy > mine.toml")
def rules(preset: PresetOption = "classic", as_json: JsonFlag = False) -> None:
    """Print a preset as TOML, to edit and give to `pet new --rules`."""
    from lifecore.pet.rules_file import preset_table, preset_toml

    if as_json:
        print_json(preset_table(preset))
    else:
        say(preset_toml(preset))


def _chosen(text: str, choices: Sequence[str], option: str) -> str:
    if text.lower() not in choices:
        raise BadInput(f"{option} cannot be {quote(text)}. Choose from: {', '.join(choices)}.")
    return text.lower()
