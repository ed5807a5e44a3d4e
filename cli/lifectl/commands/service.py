"""Commands that run and look after the service."""

import logging
from typing import TYPE_CHECKING, Annotated

import typer

from lifecore.text import escape_controls
from lifectl.common.options import JsonFlag, connect
from lifectl.common.output import print_json, say

if TYPE_CHECKING:
    from lifectl.common.output import Json

app = typer.Typer()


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
    status(ctx, as_json)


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


@app.command(epilog="Example: lifectl status --json")
def status(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Show the workers, the backlog, running steps and storage. It starts nothing."""
    report = connect(ctx).status()
    if as_json:
        print_json(report)
    else:
        say(escape_controls("\n".join(f"{label:<9}{text}" for label, text in _status_rows(report))))


def _status_rows(report: "Json") -> list[tuple[str, str]]:
    logs = [("Logs", report["logs"])] if report["logs"] else []
    if not report["running"]:
        return [("Service", "not running; any command starts it"), *logs]
    pid = f" (pid {report['server_pid']})" if report["server_pid"] else ""
    rows = [("Server", report["url"] + pid)]
    for each in report["workers"]:
        where = f"{each['queues'][0]:<8} pid {each['pid']} on {each['host']}"
        rows.append(("Worker", f"{where}, {each['state']}, {each['jobs_done']:,} jobs done"))
    if not report["workers"]:
        rows.append(("Workers", "none; to start some, run: lifectl worker"))
    rows.append(("Pending", f"{report['pending']:,} requests"))
    for step in report["steps"]:
        extent = f"{step['done']:,} of {step['total']:,} generations" if step["total"] else "begun"
        rows.append(("Step", f"{step['name']}, {extent}"))
    memory, disk = (report["storage"][key] for key in ("memory_bytes", "disk_bytes"))
    if report["obstacle"] and (report["workers"] or report["pending"]):
        rows.append(("Held up", report["obstacle"]))
    if memory is None:
        return [*rows, ("Storage", "unknown: the server does not allow INFO"), *logs]
    on_disk = "no append-only file" if disk is None else f"{disk / 2**20:,.1f} MiB on disk"
    return [*rows, ("Storage", f"{memory / 2**20:,.1f} MiB in memory, {on_disk}"), *logs]
