"""The installed `lifectl` and real Redis servers, as tests drive them."""

import fcntl
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import redis

from lifeservice.api.client import Client
from lifeservice.local.binary import server_binary

LIFECTL = str(Path(sys.executable).with_name("lifectl"))
EAGER_BLOCKS = str(Path(__file__).with_name("eager_blocks"))


def eventually(check, seconds=30):
    """Return the first true value of `check()`."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


class Lifectl:
    """Runs `lifectl` on one home folder, or on the servers that `variables` name."""

    def __init__(self, home, **variables):
        self.home = Path(home)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("LIFECTL_")}
        self.env = inherited | {"LIFECTL_HOME": str(home), **variables}

    def __call__(self, *words, status=0, input=None, cwd=None, env=None):
        """Run a command to its end. `status=None` accepts any exit status."""
        done = subprocess.run(
            [LIFECTL, *map(str, words)],
            env=self.env | (env or {}),
            input=input or "",
            cwd=cwd,
            capture_output=True,
            text=True,
            timeout=280,
        )
        assert status in (None, done.returncode), (done.returncode, done.stdout, done.stderr)
        assert "Traceback" not in done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)

    def lines(self, *words, **options):
        return [json.loads(line) for line in self(*words, "--json", **options).stdout.splitlines()]

    def client(self):
        """A client in this process: it costs no start-up, so prefer it for setting the scene."""
        url, scratch_url = self.env.get("LIFECTL_URL"), self.env.get("LIFECTL_SCRATCH_URL")
        return Client(url, scratch_url=scratch_url, home=self.home)

    @contextmanager
    def background(self, *words, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [LIFECTL, *map(str, words)]
        with subprocess.Popen(command, env=self.env, **pipes | options) as process:
            try:
                yield process
            finally:
                process.kill()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@cache
def redis_binary():
    """TEST_REDIS_SERVER, else the server that lifectl itself would run."""
    fetched = Path(tempfile.gettempdir()) / f"lifectl-test-server-{os.getuid()}"
    with fetched.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Several test processes may come to fetch it at once.
        return os.environ.get("TEST_REDIS_SERVER") or server_binary(fetched, print)


class RedisServer:
    """A server on a loopback port. Its options follow those that make it a sound log server."""

    def __init__(self, folder, *options, password=None):
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"redis://{f':{password}@' if password else ''}127.0.0.1:{self.port}"
        self.command = [
            *(redis_binary(), "--bind", "127.0.0.1", "--port", str(self.port)),
            *("--dir", str(folder), "--save", "", "--requirepass", password or ""),
            *("--appendonly", "yes", "--appendfsync", "always", *options),
        ]
        self.redis = redis.Redis.from_url(self.url, protocol=2)

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL)
        eventually(self._answers)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        try:
            return self.redis.ping()
        except redis.ConnectionError:
            return False

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self.redis.close()
