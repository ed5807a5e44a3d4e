"""What every command that writes does: store, then wait and show, or print the id."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from inspect import Parameter, signature
from typing import TYPE_CHECKING, Any

import typer

from lifecore.quantities import as_count
from lifectl.common.files import read_input
from lifectl.common.options import (
    ExpectOption,
    IdOption,
    JsonFlag,
    MetaOption,
    NoWaitFlag,
    TimeoutOption,
    connect,
    pairs,
    timeout_seconds,
)
from lifectl.common.output import Renderer, notice, print_json, say, show
from lifectl.common.progress import OnProgress, progress_bar
from lifectl.common.write_status import WriteStatus, record, storing
from lifeservice import Refused

if TYPE_CHECKING:
    from lifeservice import Client, Command, Snapshot

Builder = Callable[..., "Command"]
News = Callable[["Client", "Snapshot"], str]
"""Sees the state that a command led to, and returns what to tell before it is shown."""
Remark = Callable[["Command", "Snapshot"], str]
"""Returns what to say after the state, in the light of the command that led to it."""
Watch = Callable[["Client", str], OnProgress]
"""Given an entity's name before its command is stored, returns what is to see the progress."""


def sends_command(
    render: Renderer,
    if_interrupted: str = "",
    news: News | None = None,
    watch: Watch | None = None,
    remark: Remark | None = None,
) -> Callable[[Builder], Any]:
    """Turn a function that builds a `Command` into one that Typer runs to send it.

    It gains the options that every write has. `if_interrupted` is said after a Ctrl-C, with
    `{name}` filled in. Command files find the builder again under `build`.
    """

    def send(
        ctx: typer.Context,
        *,
        as_json: JsonFlag = False,
        id: IdOption = None,
        no_wait: NoWaitFlag = False,
        timeout: TimeoutOption = None,
        expect_version: ExpectOption = None,
        meta: MetaOption = None,
        command: "Command",
    ) -> None:
        client, seconds = connect(ctx), timeout_seconds(timeout)
        command = replace(with_options(command, expect_version, meta), read_file=read_input)
        on_progress = (
            watch(client, command.name or "") if watch and not (as_json or no_wait) else None
        )
        id = store(client, command, id)
        if no_wait:
            print_id(id, as_json)
        else:
            advice = if_interrupted.replace("{name}", command.name or "")
            snapshot = await_outcome(client, id, seconds, advice, on_progress)
            if news and (text := news(client, snapshot)) and not as_json:
                notice(text)
            show(snapshot, render, as_json)
            if remark and not as_json and (text := remark(command, snapshot)):
                say(text)

    def decorate(build: Builder) -> Any:
        own = signature(build).parameters
        context, *shared, _ = signature(send).parameters.values()

        @wraps(build)
        def run(**given: Any) -> None:
            send(command=build(**{name: given.pop(name) for name in own}), **given)

        parameters: list[Parameter] = [context, *own.values(), *shared]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        vars(run).update(__signature__=signature(send).replace(parameters=parameters), build=build)
        return run

    return decorate


def with_options(
    command: "Command", expect_version: str | None, meta: Sequence[str] | None
) -> "Command":
    expected, metadata = (
        as_count(expect_version, "--expect-version"),
        pairs(meta, "--meta", "KEY=VALUE"),
    )
    return replace(command, expected_version=expected, metadata=metadata or None)


def store(client: "Client", command: "Command", id: str | None = None) -> str:
    """Put a command in the log, and return its id."""
    with storing(id := client.new_id() if id is None else id):
        return client.store(command, id=id)


def await_outcome(
    client: "Client",
    id: str,
    seconds: float | None = None,
    if_interrupted: str = "",
    on_progress: OnProgress | None = None,
) -> "Snapshot":
    """Wait for a stored command under a progress bar, and return the state that it led to."""
    try:
        with progress_bar("generations") as bar:

            def show_progress(progress: Mapping[str, Any]) -> None:
                if on_progress:
                    on_progress(progress)
                bar(progress)

            snapshot = client.outcome(id, timeout=seconds, on_progress=show_progress)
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
