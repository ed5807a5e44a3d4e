"""Commands that store a command file, and ask what became of any command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lifecore.command_lines import MAX_FILE_BYTES, bad_lines
from lifecore.errors import BadCommands
from lifectl.commands.rendering import render
from lifectl.common.files import read_input
from lifectl.common.options import (
    IdOption,
    JsonFlag,
    MetaOption,
    NoWaitFlag,
    TimeoutOption,
    connect,
    pairs,
    timeout_seconds,
)
from lifectl.common.output import notice, print_json, say, show
from lifectl.common.progress import progress_bar
from lifectl.common.write_status import WriteStatus, record, storing
from lifectl.common.writing import await_outcome, print_id

if TYPE_CHECKING:
    from lifeservice import Client

app = typer.Typer()

_MOST_NAMED = 100


@app.command(
    epilog="Examples:\n\nlifectl submit care.txt --pet rex\n\necho feed | lifectl submit -"
)
def submit(
    ctx: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A command file, or - for stdin.")],
    pet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The pet that bare words are for.")
    ] = None,
    as_json: JsonFlag = False,
    id: IdOption = None,
    no_wait: NoWaitFlag = False,
    timeout: TimeoutOption = None,
    meta: MetaOption = None,
) -> None:
    """Store a file of commands, one a line. If any line is bad, nothing is stored.

    A line is a bare feed, clean, play, sleep or wait; or one of these as you would type it:
    new, send, or any pet, life or search command that changes one, but for a cancel.
    "#" starts a comment, and "exit" ends the file.
    """
    from lifectl.commands.command_file import CommandFileParser

    client, seconds = connect(ctx), timeout_seconds(timeout)
    source, parser = "stdin" if file == "-" else file, CommandFileParser(Path(file).parent, pet)
    commands, problems = parser.read(read_input(file, MAX_FILE_BYTES), source)
    if problems:
        more = [] if parser.may_lack_an_entity else client.check_batch(commands)
        raise bad_lines(source, problems + more)
    try:
        with storing(id := client.new_id() if id is None else id):
            client.store_batch(commands, id=id, metadata=pairs(meta, "--meta", "KEY=VALUE"))
    except BadCommands as error:
        raise bad_lines(source, error.problems) from None
    if no_wait:
        print_id(id, as_json)
    else:
        _summarise(client, id, source, seconds, as_json)


@app.command(epilog="Example: lifectl outcome $(lifectl pet feed --no-wait)")
def outcome(
    ctx: typer.Context,
    id: Annotated[str, typer.Argument(metavar="ID", help="What --no-wait printed, or your --id.")],
    as_json: JsonFlag = False,
    timeout: TimeoutOption = None,
) -> None:
    """Wait for a command or a command file that was stored earlier, and show its result."""
    client, seconds = connect(ctx), timeout_seconds(timeout)
    if (stored := client.is_stored(id)) is not False:
        record(WriteStatus(id, stored))
    if not _summarise(client, id, "The file", seconds, as_json):
        show(await_outcome(client, id, seconds), render, as_json)


def _summarise(
    client: "Client", id: str, source: str, seconds: float | None, as_json: bool
) -> bool:
    """Wait for a batch and report on it. Return False if the id is no batch's."""
    with progress_bar("commands") as bar:
        summary = client.summary(id, timeout=seconds, on_progress=bar)
    if summary is None:
        return False
    record(WriteStatus(id, True, f"The file is stored. Commands applied: {summary.applied:,}."))
    for line, message in summary.problems[:_MOST_NAMED]:
        notice(f"{source}, line {line}: {message}")
    if unnamed := len(summary.problems[_MOST_NAMED:]):
        notice(f"...and {unnamed:,} more. To list them, run: lifectl log NAME --commands")
    counts = {key: getattr(summary, key) for key in ("submitted", "applied", "refused", "failed")}
    if as_json:
        problems = [{"line": line, "message": message} for line, message in summary.problems]
        print_json({"id": id, **counts, "problems": problems[:_MOST_NAMED]})
    else:
        told = (f"{count:,} {key}" for key, count in counts.items() if count or key != "failed")
        say(", ".join(told) + ".")
    if summary.problems:
        raise typer.Exit(4 if summary.failed else 1)
    return True
