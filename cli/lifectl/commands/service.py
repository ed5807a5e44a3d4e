"""Commands that run and look after the service."""

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from lifecore.text import counted, escape_controls
from lifectl.common.options import JsonFlag, connect
from lifectl.common.output import notice, print_json, say

if TYPE_CHECKING:
    from lifectl.common.output import Json

app = typer.Typer()

_MOST_STEPS_SHOWN = 20
_UNHEALTHY = 3


@app.command(epilog="Example: lifectl up --workers 4")
def up(
    ctx: typer.Context,
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", help="Step workers. Remembered; at first, one for each core."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Start the private service, or resize it, and wait until its workers are ready."""
    connect(ctx).up(workers)
    status(ctx, as_json=as_json)


@app.command(epilog="Example: lifectl down")
def down(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Stop the private service. Nothing is lost, and the next command starts it again."""
    was_running = connect(ctx).down()
    if as_json:
        print_json({"running": False, "was_running": was_running})
    else:
        say("Stopped." if was_running else "The service was not running.")


@app.command(epilog="Example: LIFECTL_URL=redis://:PASSWORD@HOST lifectl worker -n 8")
def worker(
    ctx: typer.Context,
    count: Annotated[
        int | None,
        typer.Option("-n", metavar="N", help="Step workers. By default, one for each core."),
    ] = None,
) -> None:
    """Run step workers and a command worker in the foreground, until Ctrl-C or SIGTERM."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    connect(ctx).work(count)


@app.command(epilog="Examples:\n\nlifectl status --json\n\nlifectl status --check")
def status(
    ctx: typer.Context,
    check: Annotated[
        bool,
        typer.Option("--check", help="Exit 0 if commands are being carried out, else 3."),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the workers, the backlog, storage, and what holds work up. It starts nothing."""
    report = connect(ctx).status(largest=0) if check else connect(ctx).status()
    if as_json:
        print_json(report)
    elif not check:
        say(escape_controls("\n".join(f"{label:<9}{text}" for label, text in _status_rows(report))))
    elif report["healthy"]:
        say("Commands are being carried out.")
    if check and not report["healthy"]:
        notice(
            report["obstacle"] or "The private service is not running. To start it, run: lifectl up"
        )
        raise typer.Exit(_UNHEALTHY)


@app.command(epilog="Example: lifectl metrics > lifectl.prom")
def metrics(ctx: typer.Context) -> None:
    """Print the service's metrics in Prometheus's text format. It starts nothing."""
    typer.echo(connect(ctx).metrics(), nl=False)


def _status_rows(report: "Json") -> Iterator[tuple[str, str]]:
    if report["running"]:
        pid = f" (pid {report['server_pid']})" if report["server_pid"] else ""
        yield "Server", report["url"] + pid
        yield from _work_rows(report)
        if report["position"] is not None:
            yield from _feed_rows(report)
        yield from _storage_rows(report)
    else:
        yield "Service", "not running; to start it, run: lifectl up"
    if report["logs"]:
        yield "Logs", report["logs"]


def _work_rows(report: "Json") -> Iterator[tuple[str, str]]:
    for each in report["workers"]:
        where = f"{each['queues'][0]:<8} pid {each['pid']} on {each['host']}"
        yield "Worker", f"{where}, {each['state']}, {each['jobs_done']:,} jobs done"
    if not report["workers"]:
        yield "Workers", "none; to start some, run: lifectl worker"
    count = ("" if report["pending_is_exact"] else "at least ") + counted(
        report["pending"], "request"
    )
    age = report["oldest_pending_seconds"]
    yield "Pending", count + (f"; the oldest has waited {age:,.0f} s" if age >= 1 else "")
    for step in report["steps"][:_MOST_STEPS_SHOWN]:
        extent = "{done:,} of {total:,} {unit}".format_map(step) if step["total"] else "begun"
        yield "Step", f"{step['name']}, {extent}"
    if len(report["steps"]) > _MOST_STEPS_SHOWN:
        yield "Step", "and more; to see them, add --json"
    if report["obstacle"]:
        yield "Held up", report["obstacle"]


def _feed_rows(report: "Json") -> Iterator[tuple[str, str]]:
    yield "Feed", f"at position {report['position']:,}"
    for name, position in report["subscriptions"].items():
        yield "Reader", f"subscription {name}, {max(report['position'] - position, 0):,} behind"
    for each in report["projections"]:
        if error := each["error"]:
            where = f"projection {each['name']}, at position {error['position']:,}"
            yield "Stopped", f"{where}: {' '.join(error['message'].split())}"


def _storage_rows(report: "Json") -> Iterator[tuple[str, str]]:
    memory, disk = (report["storage"][key] for key in ("memory_bytes", "disk_bytes"))
    if memory is None:
        yield "Storage", "unknown: the server does not allow INFO"
    else:
        on_disk = "no append-only file" if disk is None else f"{_size(disk)} on disk"
        yield "Storage", f"{_size(memory)} in memory, {on_disk}"
    for place, each in enumerate(report["largest"]):
        size = "" if each["bytes"] is None else f", {_size(each['bytes'])}"
        text = f"{each['name']} ({each['kind']}), {counted(each['events'], 'event')}{size}"
        yield "" if place else "Largest", text


def _size(count: int) -> str:
    return f"{count / 2**20:,.1f} MiB" if count >= 2**20 else f"{count / 2**10:,.1f} KiB"
