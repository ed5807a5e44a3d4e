"""The HTTP API: what it adds to a command, and what open event streams cost."""

import json
import socket
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from tests.benchmarks.service.bench_log import seconds, service
from tests.benchmarks.table import Row
from tests.web.serving import serving

COMMANDS = 500
STREAMS = 200
AGELESS = {"lifespan": 10**6, "hatch_age": 10**5, "evolve_age": 10**5 + 1}


def rows():
    with service() as (lifectl, client), serving(lifectl) as server:
        client.new_pet("rex", rules=AGELESS)
        yield command_row(server, client)
        yield streams_row(server, client)


def command_row(server, client):
    connection = HTTPConnection("127.0.0.1", server.port)
    body = json.dumps({"command": "wait"}).encode()
    headers = server.headers | {"Content-Type": "application/json"}

    def post():
        connection.request("POST", "/api/entities/rex/commands", body, headers)
        assert json.load(connection.getresponse())["name"] == "rex"

    pairs = [(seconds(post), seconds(lambda: client.send("rex", "wait"))) for _ in range(COMMANDS)]
    ours, theirs = (1000 * median(times) for times in zip(*pairs, strict=True))
    work = f"A command over HTTP, less the {theirs:.2f} ms through `Client`"
    return Row(work, "3 ms", ours - theirs, 3, "ms", at_most=1)


def streams_row(server, client):
    request = (
        f"GET /api/events?after={client.position()} HTTP/1.1\r\nHost: localhost\r\n"
        f"Accept: text/event-stream\r\nAuthorization: Bearer {server.token}\r\n\r\n"
    )
    before = resident_megabytes(server.process.pid)
    with ExitStack() as stack:
        address = "127.0.0.1", server.port
        streams = [stack.enter_context(socket.create_connection(address)) for _ in range(STREAMS)]
        for stream in streams:
            stream.sendall(request.encode())
        for _ in range(100):
            client.send("rex", "wait")
        last = f"id: {client.position()}\n".encode()
        for stream in streams:
            assert last in stack.enter_context(stream.makefile("rb"))
        added = resident_megabytes(server.process.pid) - before
    return Row(f"Memory added by {STREAMS} event streams", "100 MB", added, 100, "MB", at_most=1)


def resident_megabytes(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) * 1024 / 1e6
