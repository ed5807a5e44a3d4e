"""`lifectl pet ...`. Each command imports what only it needs, so that feeding starts quickly."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer

from lifecore.errors import BadInput
from lifecore.pet import ACTIONS
from lifecore.quantities import parse_seconds
from lifecore.text import quote
from lifectl.common.completion import complete_names
from lifectl.common.options import (
    AtOption,
    JsonFlag,
    TimeoutOption,
    connect,
    timeout_seconds,
)
from lifectl.common.output import notice, print_json, say
from lifectl.common.writing import sends_command
from lifectl.pet.display import EVENTS_IN_A_TURN, STYLES, display_for, render
from lifectl.pet.visits import visit
from lifeservice import Command

app = typer.Typer(
    help="Keep a pet: feed it, clean it, play with it, and see what it becomes.",
    epilog="Examples:\n\nlifectl pet feed\n\nlifectl pet run",
    no_args_is_help=True,
)

_INPUTS = ("manual", "auto", "file", "preloaded", "autopilot")
_PRESETS = ("classic", "easy", "companion")

Name = Annotated[
    str | None,
    typer.Argument(
        metavar="NAME",
        help="The pet. By default LIFECTL_PET, else the only living pet, else the last to die.",
        autocompletion=complete_names("pet"),
    ),
]
# Choices are plain text, checked by `_chosen`: Typer would load pydantic to check an enum.
PresetOption = Annotated[
    str,
    typer.Option(metavar="|".join(_PRESETS), autocompletion=lambda: _PRESETS, help="The rules."),
]
RulesOption = Annotated[
    str | None,
    typer.Option(metavar="FILE.toml", help="Changes to the preset; see `lifectl pet rules`."),
]
TickOption = Annotated[
    str | None, typer.Option(metavar="DURATION", help="Live in real time, with a turn this often.")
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
@sends_command(render, news=visit)
def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What to call it.")],
    preset: PresetOption = "classic",
    rules: RulesOption = None,
    tick: TickOption = None,
) -> Command:
    """Lay a new egg."""
    return Command(name, "new", {"preset": preset, "rules": rules, "tick": tick}, "pet")


def _add_action(action: str, help: str) -> None:
    @app.command(action, help=help, epilog=f"Example: lifectl pet {action} rex")
    @sends_command(render, news=visit)
    def act(name: Name = None) -> Command:
        return Command(name, action, kind="pet")


for _action, _help in ACTIONS.items():
    _add_action(_action, _help)


@app.command(epilog="Examples:\n\nlifectl pet rebirth rex\n\nlifectl pet rebirth --preset easy")
@sends_command(render, news=visit)
def rebirth(
    name: Name = None,
    preset: Annotated[
        str | None,
        typer.Option(
            metavar="|".join(_PRESETS),
            autocompletion=lambda: _PRESETS,
            help="New rules. Without this or --rules, it keeps those of its last life.",
        ),
    ] = None,
    rules: RulesOption = None,
    tick: TickOption = None,
) -> Command:
    """Lay a new egg for a dead pet. Its earlier lives stay in its diary."""
    return Command(name, "rebirth", {"preset": preset, "rules": rules, "tick": tick}, "pet")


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
    if at is None and (news := visit(client, pet)) and not as_json:
        notice(news)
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
            "key; file plays --file; preloaded plays a built-in game on a new egg; autopilot "
            "plays the hints.",
        ),
    ] = None,
    file: Annotated[
        str | None, typer.Option("--file", metavar="FILE", help="Actions to play, one a line.")
    ] = None,
    tick: Annotated[
        str | None,
        typer.Option(
            metavar="DURATION",
            help="The time between turns: 2s for auto, and 0.4s when you watch the others.",
        ),
    ] = None,
    style: StyleOption = "pretty",
    as_json: JsonFlag = False,
) -> None:
    """Play, with single keys on a terminal or words from a pipe. Leaving keeps the pet."""
    from lifectl.pet.game.loop import run_game

    source = _chosen(input or ("manual" if file is None else "file"), _INPUTS, "--input")
    style = _chosen(style, STYLES, "--style")
    seconds = None if tick is None else parse_seconds(tick, "--tick")
    run_game(connect(ctx), name, source, file, seconds, None if as_json else style)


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


@app.command(epilog="Example: lifectl pet diary rex")
def diary(ctx: typer.Context, name: Name = None, as_json: JsonFlag = False) -> None:
    """Tell the pet's life in words, with a chart of its needs."""
    from lifectl.pet.diary import diary_text

    written = connect(ctx).diary(name)
    if as_json:
        print_json(written)
    else:
        say(diary_text(written))


@app.command(epilog="Example: lifectl pet stats")
def stats(ctx: typer.Context, timeout: TimeoutOption = None, as_json: JsonFlag = False) -> None:
    """Show the hall of fame: births, deaths, species and the longest lives."""
    from lifectl.pet.roster import hall_of_fame

    totals = connect(ctx).pet_stats(timeout=timeout_seconds(timeout))
    if as_json:
        print_json(totals)
    else:
        say(hall_of_fame(totals))


@app.command(epilog="Example: lifectl pet watch rex --exec 'notify-send \"$LIFECTL_MESSAGE\"'")
def watch(
    ctx: typer.Context,
    name: Name = None,
    command: Annotated[
        str | None,
        typer.Option(
            "--exec",
            metavar="COMMAND",
            help="Run this shell command at each alert, with LIFECTL_PET, LIFECTL_NEED, "
            "LIFECTL_REMEDY and LIFECTL_MESSAGE set.",
        ),
    ] = None,
    no_follow: Annotated[bool, typer.Option("--no-follow", help="Stop at the present.")] = False,
    subscription: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Keep its own place, to run beside another watcher."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Say when the pet needs care, once for each need. A restart misses nothing."""
    from lifectl.pet.watching import announce

    with connect(ctx) as client, suppress(KeyboardInterrupt):
        alerts = client.alerts(name, subscription=subscription, follow=not no_follow)
        announce(alerts, command, as_json)


@app.command(epilog="Example: PS1='$(lifectl pet prompt) \\w \\$ '")
def prompt(
    ctx: typer.Context,
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="NAME",
            help="The pet. By default LIFECTL_PET, else the one in most need.",
            autocompletion=complete_names("pet"),
        ),
    ] = None,
    template: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="TEXT",
            help="Text with any of {face}, {name}, {need}, {species}, {age}, {hunger}, {waste}, "
            "{boredom} and {energy}.",
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Print one line for a shell prompt or tmux. It starts nothing, and never waits."""
    from lifectl.pet.prompt import DEFAULT_FORMAT, FIELDS, current, line, unknown_fields

    template = DEFAULT_FORMAT if template is None else template
    for field in unknown_fields(template):
        raise BadInput(f"--format has no field {quote(field)}. Choose from: {', '.join(FIELDS)}.")
    if (pet := current(name, ctx.obj.url, ctx.obj.home)) and as_json:
        print_json(pet | {"line": line(pet, template)})
    elif pet:
        print(line(pet, template))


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
