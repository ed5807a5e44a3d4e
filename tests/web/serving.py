"""A real `lifectl serve`, as tests and benchmarks start it."""

import json
from contextlib import contextmanager
from dataclasses import dataclass
from subprocess import Popen

import httpx


@dataclass
class Server:
    process: Popen
    url: str
    token: str
    link: str

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.token}"}

    def http(self):
        return httpx.Client(base_url=self.url, headers=self.headers, timeout=120, trust_env=False)


@contextmanager
def serving(lifectl, *words, port=0, **options):
    options = {"stderr": None} | options
    with lifectl.background("serve", "--port", port, "--json", *words, **options) as process:
        yield Server(process, **json.loads(process.stdout.readline()))


def server_sent_records(response):
    """Yield each event's record, and check that its id is its position."""
    event = {}
    for line in response.iter_lines():
        field, _, value = line.partition(": ")
        event[field] = value
        if not line and "data" in event:
            record = json.loads(event.pop("data"))
            assert event["id"] == str(record["position"])
            yield record
