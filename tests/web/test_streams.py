"""The feed over HTTP."""

import asyncio
import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import islice
from subprocess import PIPE

from lifeservice import AsyncClient, Command
from lifeservice.web import limits
from lifeservice.web.context import Shared
from lifeservice.web.streams import event_stream
from tests.support.processes import eventually
from tests.web.serving import server_sent_records, serving

FOLLOW = {"Accept": "text/event-stream"}


@contextmanager
def following(http, headers=None, **query):
    with http.stream(
        "GET", "/api/events", params=query, headers=FOLLOW | (headers or {})
    ) as answer:
        assert answer.headers["content-type"].startswith("text/event-stream")
        yield server_sent_records(answer)


def test_the_feed_is_json_lines_with_a_limit_and_filters(http, client):
    start = client.position()
    client.new_pet("ada")
    client.new_pet("bob")
    client.act("feed", "ada")

    def read(**query):
        text = http.get("/api/events", params={"after": start, **query}).text
        return [json.loads(line) for line in text.splitlines()]

    everything = list(client.all_events(start))
    assert (read(), read(limit=2), read(limit=0)) == (everything, everything[:2], [])
    assert read(name="ada", type="Warmed") == everything[2:]


def test_a_stream_gives_the_past_then_the_new_and_resumes_by_id(http, client):
    start = client.position()
    client.new_pet("rex")
    with following(http, after=start) as records, following(http, name="rex", type="Warmed") as fed:
        created = next(records)
        client.new_pet("other")
        client.act("feed", "other")
        client.act("feed", "rex")
        assert [created, *islice(records, 3)] == list(client.all_events(start))
        assert next(fed)["name"] == "rex"
    with following(http, {"Last-Event-ID": str(created["position"])}, after=0) as records:
        assert next(records)["name"] == "other"


def test_a_stream_that_is_not_read_holds_up_no_other_and_misses_nothing(http, client):
    client.new_pet("rex", rules={"lifespan": 10**6, "hatch_age": 10**5, "evolve_age": 10**5 + 1})
    start, count = client.position(), 3000
    with following(http, after=start) as slow, following(http, after=start) as quick:
        # Enough bytes to fill the sockets' buffers, and more records than the server keeps.
        client.submit([Command("rex", "wait")] * count, metadata={"padding": "x" * 4000})
        versions = list(range(2, count + 2))
        assert [record["version"] for record in islice(quick, count)] == versions
        assert [record["version"] for record in islice(slow, count)] == versions


def test_a_backlog_is_not_written_to_a_reader_that_has_left(tmp_path):
    sent = []

    async def backlog():
        for _ in range(500):
            yield b"data: {}\n\n"

    async def receive():
        return {"type": "http.disconnect"}

    async def send(message):
        sent.append(message)

    async def respond():
        await event_stream(Shared(AsyncClient(home=tmp_path)), backlog())({}, receive, send)

    asyncio.run(respond())
    assert len(sent) < 10


def test_streams_past_the_limit_are_refused_until_one_closes(server, http, client):
    request = (
        f"GET /api/events?after={client.position()} HTTP/1.1\r\nHost: localhost\r\n"
        f"Accept: text/event-stream\r\nAuthorization: Bearer {server.token}\r\n\r\n"
    )

    def open_stream():
        stream = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        stream.sendall(request.encode())
        return stream.recv(12) == b"HTTP/1.1 200"

    with ExitStack() as stack:
        for _ in range(limits.STREAMS):
            eventually(open_stream)
        refused = http.get("/api/events")
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert http.get("/api/entities").status_code == 200
    eventually(lambda: http.get("/api/events", params={"limit": 0}).status_code == 200)


def test_a_second_server_shares_the_store_and_sigterm_ends_its_streams(lifectl, http, client):
    with serving(lifectl) as second, second.http() as other:
        with following(other, after=client.position()) as records:
            http.post("/api/entities", json={"kind": "pet", "name": "rex"})
            assert next(records)["name"] == "rex"
            second.process.send_signal(signal.SIGTERM)
            assert list(records) == []
        assert second.process.wait(10) == 0


def test_ctrl_c_answers_a_waiting_request_and_its_step_goes_on(lifectl, client):
    client.new_world("w", size=(1024, 1024), seed=1, reseed=True)
    step = {
        "json": {"command": "step", "generations": 10**8},
        "headers": {"Idempotency-Key": "long"},
    }
    with serving(lifectl, stderr=PIPE) as own, own.http() as http, ThreadPoolExecutor() as threads:
        waiting = threads.submit(http.post, "/api/entities/w/commands", **step)
        eventually(lambda: client.entity("w").busy)
        own.process.send_signal(signal.SIGINT)
        answer = waiting.result()
        assert (answer.status_code, answer.json()["error"]["stored"]) == (503, None)
        assert (own.process.communicate()[1], own.process.returncode) == ("", 0)
    client.cancel("w")
    assert client.outcome("long").events[-1]["data"]["reason"] == "cancelled"
