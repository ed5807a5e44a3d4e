"""What every command that writes does: store, then wait and show, or print the id."""

from typing import TYPE_CHECKING

from lifectl.common.options import timeout_seconds
from lifectl.common.output import Renderer, print_json, say, show
from lifectl.common.progress import progress_bar
from lifectl.common.write_status import WriteStatus, record, storing
from lifeservice.errors import Refused

if TYPE_CHECKING:
    from lifeservice.api.client import Client
    from lifeservice.runtime.snapshot import Snapshot
    from lifeservice.store.records import Request


def write(
    client: "Client",
    request: "Request",
    render: Renderer,
    *,
    as_json: bool,
    no_wait: bool,
    timeout: str | None,
    if_interrupted: str = "",
) -> None:
    """Store a request and show its outcome. Ctrl-C during the wait adds `if_interrupted`."""
    seconds = timeout_seconds(timeout)
    store(client, request)
    if no_wait:
        print_id(request.id, as_json)
    else:
        show(await_outcome(client, request.id, seconds, if_interrupted), render, as_json)


def store(client: "Client", request: "Request") -> None:
    with storing(request.id):
        client.store(request)


def await_outcome(
    client: "Client", id: str, seconds: float | None = None, if_interrupted: str = ""
) -> "Snapshot":
    """Wait for a stored command under a progress bar, and return the state that it led to."""
    try:
        with progress_bar("generations") as bar:
            snapshot = client.outcome(id, timeout=seconds, on_progress=bar)
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(f"Stopped waiting. {if_interrupted}".strip())
        raise
    except Refused:
        record(WriteStatus(id, True, "The command was stored, and refused."))
        raise
    record(WriteStatus(id, True, "The command was applied."))
    return snapshot


def print_id(id: str, as_json: bool) -> None:
    if as_json:
        print_json({"id": id, "stored": True})
    else:
        say(id)
