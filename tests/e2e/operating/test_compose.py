"""compose.yaml's commands, run as plain processes."""

import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import redis
import yaml

from lifeservice.jobs.heartbeats import live_workers
from tests.support.processes import Lifectl, eventually, free_port, redis_binary

FILE = Path(__file__).parents[3] / "compose.yaml"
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
    command += ["-f", FILE, "--env-file", tmp_path / "env"]
    for profile in ([], ["--profile", "failover"]):
        subprocess.run([*command, *profile, "config", "-q"], check=True)


def test_servers_are_published_on_loopback_only():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert [port.split(":")[0] for port in ports] == ["127.0.0.1"] * 3


def tools():
    return {"PATH": f"{Path(redis_binary()).parent}:/usr/bin:/bin", "REDISCLI_AUTH": PASSWORD}


def await_health(check):
    eventually(lambda: subprocess.run(check, shell=True, env=tools()).returncode == 0)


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
    await_health(check)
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


def test_the_web_service_answers_its_health_check(tmp_path):
    service, port = SERVICES["web"], str(free_port())
    assert service["environment"].items() >= SERVICES["worker"]["environment"].items()
    with ExitStack() as stack:
        url = f"redis://:{PASSWORD}@127.0.0.1:{start_server(stack, 'log', tmp_path / 'log')}"
        lifectl = Lifectl(tmp_path / "unused", LIFECTL_URL=url, LIFECTL_TOKEN="")
        here = {"0.0.0.0": "127.0.0.1", "8323": port}
        words = [here.get(word, word) for word in service["command"]]
        server = stack.enter_context(lifectl.background(*words))
        assert any(f"http://127.0.0.1:{port}/#token=" in line for line in server.stdout)
        _, program, *check = service["healthcheck"]["test"]
        assert program == "python"
        check = [sys.executable, *(word.replace("8323", port) for word in check)]
        subprocess.run(check, check=True, env={})


class Profile:
    """The failover profile's servers, with a loopback port in place of each one's address."""

    def __init__(self, stack, folder):
        self._stack, self._folder, self.processes = stack, folder, {}
        self.names = [
            name for name in SERVICES["failover-worker"]["depends_on"] if name != "scratch"
        ]
        self.ports = {name: free_port() for name in self.names}
        self._by_address = {
            SERVICES[name]["networks"]["failover"]["ipv4_address"]: port
            for name, port in self.ports.items()
        }

    def localize(self, text):
        return re.sub(
            r"(172[\d.]+)([ :])\d+", lambda at: f"127.0.0.1{at[2]}{self._by_address[at[1]]}", text
        )

    def start(self, name):
        service, data = SERVICES[name], self._folder / name
        (config,) = service["configs"]
        data.mkdir(exist_ok=True)
        (data / "given").write_text(self.localize(COMPOSE["configs"][config["source"]]["content"]))
        words = [*service["entrypoint"], *service["command"]]
        words = [each.replace("$$", "$").replace(config["target"], "given") for each in words]
        words = [each.replace("redis-server", redis_binary()) for each in words]
        words += ["--bind", "127.0.0.1", "--port", str(self.ports[name])]
        self.processes[name] = self._stack.enter_context(subprocess.Popen(words, cwd=data))
        self._stack.callback(self.processes[name].kill)

    def await_health(self, name):
        check = SERVICES[name]["healthcheck"]["test"][1]
        await_health(re.sub(r"redis-cli( -p \d+)?", f"redis-cli -p {self.ports[name]}", check))

    def ask(self, name, *command):
        url = f"redis://:{PASSWORD}@127.0.0.1:{self.ports[name]}"
        with redis.Redis.from_url(url, protocol=2) as server:
            return server.execute_command(*command)


def test_the_failover_profile_survives_its_primary_and_remembers_the_new_one(tmp_path):
    with ExitStack() as stack:
        profile, service = Profile(stack, tmp_path), SERVICES["failover-worker"]
        logs, sentinels = profile.names[:3], profile.names[3:]
        for name in logs:
            profile.start(name)
            profile.await_health(name)
        eventually(lambda: len(profile.ask("log-1", "ROLE")[2]) == 2)
        for step in (profile.start, profile.await_health):
            for name in sentinels:
                step(name)
        scratch = f"127.0.0.1:{start_server(stack, 'scratch', tmp_path / 'scratch')}"
        variables = {
            key: profile.localize(url).replace("scratch:6379", scratch)
            for key, url in service["environment"].items()
        }
        lifectl = Lifectl(tmp_path / "unused", **variables)
        _, program, *check = service["healthcheck"]["test"]
        assert program == "lifectl"
        lifectl(*check, status=3)
        stack.enter_context(lifectl.background(*service["command"]))
        assert lifectl("pet", "feed", "--id", "before").stderr == ""
        lifectl(*check)

        profile.processes["log-1"].kill()
        eventually(
            lambda: lifectl("pet", "clean", "--id", "after", status=None).returncode != 3, 60
        )
        client = stack.enter_context(lifectl.client())
        (pet,) = client.entities()
        assert [each["id"] for each in client.commands(pet.name)][-2:] == ["before", "after"]

        roles = {name: profile.ask(name, "ROLE")[0] for name in logs[1:]}
        assert sorted(roles.values()) == [b"master", b"slave"]
        for name, role in roles.items():
            profile.processes[name].kill()
            profile.processes[name].wait()
            profile.start(name)
            profile.await_health(name)
            assert profile.ask(name, "ROLE")[0] == role
