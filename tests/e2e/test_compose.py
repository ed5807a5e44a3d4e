"""compose.yaml's commands, run as plain processes."""

import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
import redis
import yaml

from lifeservice.jobs.heartbeats import live_workers
from tests.support.processes import Lifectl, eventually, free_port, redis_binary

FILE = Path(__file__).parents[2] / "compose.yaml"
PASSWORD = "opensesame"
COMPOSE = yaml.safe_load(FILE.read_text().replace("${LIFECTL_PASSWORD}", PASSWORD))
SERVICES = COMPOSE["services"]


def test_compose_accepts_the_file(tmp_path):
    command = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if (
        not shutil.which(command[0])
        or subprocess.run([*command, "version"], capture_output=True).returncode
    ):
        pytest.skip("Docker Compose is not installed")
    (tmp_path / "env").write_text(f"LIFECTL_PASSWORD={PASSWORD}\n")
    subprocess.run(
        [*command, "-f", FILE, "--env-file", tmp_path / "env", "config", "-q"], check=True
    )


def test_servers_are_published_on_loopback_only():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert [port.split(":")[0] for port in ports] == ["127.0.0.1"] * 2


def start_server(stack, name, folder):
    service, port = SERVICES[name], free_port()
    (config,) = service["configs"]
    assert service["command"] == ["redis-server", config["target"]]
    folder.mkdir()
    (folder / "conf").write_text(COMPOSE["configs"][config["source"]]["content"])
    here = ["--bind", "127.0.0.1", "--port", str(port), "--dir", folder]
    server = stack.enter_context(subprocess.Popen([redis_binary(), folder / "conf", *here]))
    stack.callback(server.kill)
    check = service["healthcheck"]["test"][1].replace("redis-cli", f"redis-cli -p {port}")
    tools = {"PATH": f"{Path(redis_binary()).parent}:/usr/bin:/bin", "REDISCLI_AUTH": PASSWORD}
    eventually(lambda: subprocess.run(check, shell=True, env=tools).returncode == 0)
    with pytest.raises(redis.AuthenticationError):
        redis.Redis("127.0.0.1", port, protocol=2).ping()
    return port


def test_the_services_work_together_and_sigterm_drains_a_worker(tmp_path):
    with ExitStack() as stack:
        variables = SERVICES["worker"]["environment"]
        for name in ("log", "scratch"):
            address = f"127.0.0.1:{start_server(stack, name, tmp_path / name)}"
            variables = {
                key: url.replace(f"{name}:6379", address) for key, url in variables.items()
            }
        lifectl = Lifectl(tmp_path / "unused", **variables)
        workers = [
            stack.enter_context(lifectl.background(*SERVICES["worker"]["command"])) for _ in "ab"
        ]
        client = stack.enter_context(lifectl.client())

        def steppers():
            return live_workers(client.stores.scratch, "slices")

        assert lifectl("pet", "feed").stderr == "", "the log server draws no warning"
        client.new_world("soup", size=(4096, 4096), seed=1)
        eventually(lambda: [each.state for each in steppers()] == ["idle"] * 2, 120)
        id = lifectl("life", "step", "soup", "-n", "10000", "--no-wait").stdout.strip()
        eventually(
            lambda: any(each.job for each in steppers()) or not client.entity("soup").pending
        )
        workers[0].terminate()
        assert workers[0].wait(15) == 0
        assert client.outcome(id).state["generation"] == 10000
        assert len(steppers()) == 1
        assert not list((tmp_path / "scratch").glob("*aof*")) + list(
            (tmp_path / "scratch").glob("*.rdb")
        )
