"""Workers that have nothing but a URL, and a world too large for one Redis value."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from lifecore.life.cells.geometry import Viewport
from lifeservice.api.client import Client
from lifeservice.api.control import up
from lifeservice.jobs.heartbeats import live_workers
from tests.services.simulations.worlds.pool import agrees, engine_at, peak_mib, spec
from tests.support.processes import (
    LIFECTL,
    Lifectl,
    RedisServer,
    eventually,
    free_port,
    redis_binary,
)

PASSWORD = "correct-horse"

# Run on the server's host. It ends once both workers hold a slice of the same round.
SHARE_A_STEP = """
import json
from lifeservice import Client
from lifeservice.jobs.heartbeats import live_workers
from lifeservice import Command
from tests.e2e.life.test_worlds import claims, latest
from tests.support.processes import eventually

client = Client()
states = lambda: [each.state for each in live_workers(client.stores.scratch, "slices")]
eventually(lambda: states() == ["idle", "idle"], seconds=200)
client.new_world("w", size=(2048, 2048), seed=1, reseed=True)
client.store(Command("w", "step", {"generations": 10**12}))
eventually(lambda: len({claim.worker for claim in claims(client, "w")}) == 2)
shared = latest(client, "w")
eventually(lambda: latest(client, "w") > shared)
peers = {each["addr"].partition(":")[0] for each in client.stores.scratch.client_list()}
print(json.dumps([client.cancel("w").state, sorted(peers)]))
"""


def ip(*words):
    subprocess.run(["ip", *words], check=True, capture_output=True)


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        try:
            yield
        finally:
            process.kill()


@pytest.fixture
def hosts():
    """A server's network namespace and two workers', each with a cable to the server only."""
    names = [f"lifectl-{os.getpid()}-{role}" for role in ("server", "one", "two")]
    with ExitStack() as stack:
        try:
            for name in names:
                ip("netns", "add", name)
                stack.callback(ip, "netns", "delete", name)
            ip("-n", names[0], "link", "set", "lo", "up")
            for number, name in enumerate(names[1:], 1):
                cable = ("name", f"to{number}", "type", "veth", "peer", "name", "up", "netns", name)
                ip("-n", names[0], "link", "add", *cable)
                for host, device, end in ((names[0], f"to{number}", 1), (name, "up", 2)):
                    ip("-n", host, "address", "add", f"10.0.{number}.{end}/24", "dev", device)
                    ip("-n", host, "link", "set", "dev", device, "up")
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("Network namespaces cannot be made here")
        yield [("ip", "netns", "exec", name) for name in names]


def test_workers_on_other_hosts_need_only_the_url(hosts, tmp_path, pytestconfig):
    def environment(address):
        return Lifectl(tmp_path / "unused", LIFECTL_URL=f"redis://:{PASSWORD}@{address}").env

    server, *workers = hosts
    options = ("--dir", tmp_path, "--requirepass", PASSWORD, "--appendonly", "yes")
    with ExitStack() as stack:
        stack.enter_context(running(*server, redis_binary(), *options))
        status, here = [*server, LIFECTL, "status"], environment("127.0.0.1")
        eventually(lambda: not subprocess.run(status, env=here, capture_output=True).returncode)
        for number, host in enumerate(workers, 1):
            there = environment(f"10.0.{number}.1")
            stack.enter_context(running(*host, LIFECTL, "worker", "-n", "1", env=there))
        script = [*server, sys.executable, "-c", SHARE_A_STEP]
        output = subprocess.check_output(script, env=here, cwd=pytestconfig.rootpath)
    state, peers = json.loads(output)
    assert peers == ["10.0.1.2", "10.0.2.2", "127.0.0.1"]
    assert agrees(state, engine_at(spec(size="2048x2048", reseed=True), state["generation"]))


@pytest.mark.skipif(not shutil.which("openssl"), reason="It takes openssl to make a certificate")
def test_a_step_runs_over_tls(tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=lifectl"
    names = ("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate)
    subprocess.run(["openssl", *request.split(), *names], check=True, capture_output=True)
    tls = ["--tls-port", str(port), "--tls-auth-clients", "no"]
    tls += ["--tls-cert-file", str(certificate), "--tls-key-file", str(key)]
    if subprocess.run([redis_binary(), *tls, "--port", "-1"], capture_output=True).stderr.count(
        b"tls-"
    ):
        pytest.skip("This server was built without TLS")
    url = f"rediss://:{PASSWORD}@127.0.0.1:{port}?ssl_ca_certs={certificate}"
    lifectl = Lifectl(tmp_path / "unused", LIFECTL_URL=url)
    with (
        RedisServer(tmp_path, *tls, password=PASSWORD),
        lifectl.background("worker", "-n", "1"),
        Client(url) as client,
    ):
        client.new_world("w", size=(2048, 2048), seed=1, reseed=True)
        assert agrees(
            client.step("w", 100).state, engine_at(spec(size="2048x2048", reseed=True), 100)
        )


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Peak memory is read from /proc")
def test_a_world_past_the_largest_redis_value_is_stepped_in_little_memory(own_lifectl):
    side, grid_mib = 65536, 512
    with own_lifectl.client() as client:
        up(client, 2)
        client.new_world("w", size=(side, side), seed=1)
        state = client.step("w", 200).state
        whole = Viewport(-side // 2, -side // 2, 64, 64, 1024)
        density_map = client.watch("w").frame(whole).density_map
        assert density_map.mean(dtype=float) * side**2 == pytest.approx(state["population"])
        assert client.verify("w") is None
        for worker in live_workers(client.stores.scratch, "slices"):
            assert peak_mib(worker.pid) < grid_mib * 3 / 4
        assert client.stores.scratch.info()["used_memory_peak"] < 3 * grid_mib << 20
