"""Commands that save every log to a file, and bring it back."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Annotated

import typer

from lifecore.errors import BadInput
from lifecore.text import escape_controls, quote
from lifectl.common.files import check_writable, open_rereadable, write_output
from lifectl.common.options import JsonFlag, connect
from lifectl.common.output import print_json, say
from lifectl.common.write_status import storing

if TYPE_CHECKING:
    from lifeservice.store.records import Head

app = typer.Typer()

File = Annotated[str, typer.Argument(metavar="FILE", help="The backup, or - for a pipe.")]


@app.command(epilog="Example: lifectl backup life.backup")
def backup(ctx: typer.Context, file: File, as_json: JsonFlag = False) -> None:
    """Write every pet's and world's log to one file. The service can stay busy meanwhile."""
    from lifeservice.store.backup.records import encode
    from lifeservice.store.backup.save import Backup

    check_writable(file)
    saved = Backup(connect(ctx).stores.log)
    write_output(file, encode(saved.records()))
    if file != "-":
        _report("Saved", saved.heads.values(), file, as_json)


@app.command(epilog="Example: lifectl restore life.backup --home ~/new-home")
def restore(ctx: typer.Context, file: File, as_json: JsonFlag = False) -> None:
    """Bring back a backup, whole or not at all. It never overwrites."""
    from lifeservice.store.backup.records import decode
    from lifeservice.store.backup.restore import check, restore

    with open_rereadable(file) as source:
        try:
            heads = check(decode(source))
        except ValueError as error:
            raise BadInput(
                f"{quote(file, 200)} is damaged, or is not a lifectl backup: {error}. "
                "Nothing was restored. Use another copy."
            ) from None
        source.seek(0)
        log = connect(ctx).stores.log
        with storing(None, "The backup was restored."):
            restore(log, heads, decode(source))
    _report("Restored", heads, file, as_json)


def _report(verb: str, heads: Collection["Head"], file: str, as_json: bool) -> None:
    events = sum(head.version for head in heads)
    if as_json:
        print_json({"file": file, "entities": len(heads), "events": events})
    else:
        say(f"{verb} {escape_controls(file)}. Pets and worlds: {len(heads):,}. Events: {events:,}.")
