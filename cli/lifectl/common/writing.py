"""What every command that writes does: store, then wait and show, or print the id."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from lifectl.common.failures import Interrupted
from lifectl.common.options import timeout_seconds
from lifectl.common.output import print_json, say, show
from lifectl.common.progress import progress_bar

if TYPE_CHECKING:
    from lifeservice.api.client import Client
    from lifeservice.runtime.snapshot import Snapshot
    from lifeservice.store.records import Request


def write(
    client: "Client",
    request: "Request",
    *,
    as_json: bool,
    no_wait: bool,
    timeout: str | None,
    if_interrupted: str = "",
) -> None:
    """`if_interrupted` is added to the message that Ctrl-C gets once the request is stored."""
    seconds = timeout_seconds(timeout)
    with interruptible(request.id, stored=None):
        client.store(request)
    if no_wait:
        print_id(request.id, as_json)
    else:
        show(await_outcome(client, request.id, seconds, if_interrupted), as_json)


def await_outcome(
    client: "Client", id: str, seconds: float | None, if_interrupted: str = ""
) -> "Snapshot":
    with interruptible(id, stored=True, advice=if_interrupted), progress_bar("generations") as bar:
        return client.outcome(id, timeout=seconds, on_progress=bar)


def print_id(id: str, as_json: bool) -> None:
    if as_json:
        print_json({"id": id, "stored": True})
    else:
        say(id)


@contextmanager
def interruptible(id: str, stored: bool | None, advice: str = "") -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise Interrupted(f"Stopped waiting. {advice}".strip(), id=id, stored=stored) from None
