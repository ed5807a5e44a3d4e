"""examples/piggybank, installed by pip and used through the installed `lifectl`."""

import shutil
import tomllib
from pathlib import Path

import pytest

from lifeservice.local.service import LocalService
from tests.support.environment import Environment
from tests.support.processes import Lifectl, eventually

EXAMPLE = Path(__file__).parents[2] / "examples" / "piggybank"
BROKEN = """
[lifectl.simulations]
raises = raising:ANY
misnamed = piggybank:PIGGY_BANKS
forgetful = faulty:FORGETFUL

[lifectl.projections]
absent = nowhere:ANY
unlucky = faulty:UNLUCKY
"""
FAULTY = """
from dataclasses import replace
from lifeservice import Projection, Simulation, one_of
from piggybank import DECIDER, Deposit, Open, Withdraw

decider = replace(DECIDER, kind="forgetful", commands=one_of(Open, Deposit))
FORGETFUL = Simulation(decider, commands={"new": Open, "withdraw": Withdraw})
UNLUCKY = Projection(lambda _: "all", lambda _, record: 1 / (record["version"] - 2))
"""


@pytest.fixture(scope="module")
def with_example(tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("venv"))
    environment.pip("install", EXAMPLE)
    return environment


@pytest.fixture
def banker(own_lifectl, with_example):
    """A command that has the example, on the home of `own_lifectl`, which does not."""
    return Lifectl(own_lifectl.home, **with_example.variables)


def savings(lifectl, *options):
    lines = lifectl.lines("projection", "show", "savings", "--timeout", 30, *options)
    documents = (each["document"] for each in lines)
    return {each["name"]: (each["balance"], each["paid_in"]) for each in documents}


def test_the_example_asks_pypi_for_no_package_named_lifectl():
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    assert not any("lifectl" in each for each in project["dependencies"])


def test_a_plug_in_has_every_command_for_a_history(banker, tmp_path):
    lines = [
        "new piggybank jar --meta by=ann",
        "send jar deposit amount=10 'giver=great aunt' --expect-version 1",
        "send jar deposit amount=99 --expect-version 1",
        "send jar withdraw amount=11",
        "lifectl send jar withdraw amount=4 --meta by=bob",
    ]
    summary = banker.json("submit", "-", "--meta", "by=file", input="\n".join(lines), status=1)
    assert [each["line"] for each in summary["problems"]] == [3, 4]
    assert [each["metadata"]["by"] for each in banker.lines("log", "jar")] == ["ann", "file", "bob"]
    assert [each["balance"] for each in banker.lines("replay", "jar")] == [0, 10, 6]
    tail = banker.lines("tail", "jar", "--from", 2, "--no-follow")
    assert [each["balance"] for each in tail] == [10, 6]
    assert banker.json("fork", "jar", "copy", "--at", 2)["givers"] == {"great aunt": 10}

    lines = ["send jar deposit amount=lots", "send jar deposit", "send jar deposit coins=1"]
    report = banker("submit", "-", input="\n".join(lines), status=2).stderr
    assert 'line 1: amount cannot be "lots"' in report
    assert "line 2: The field amount is missing" in report
    assert "Choose from: amount, giver" in report
    assert report.count("Nothing was stored") == 1

    feed = banker.lines("events", "--kind", "piggybank")
    banker("backup", file := tmp_path / "backup")
    elsewhere = "--home", tmp_path / "restored"
    try:
        banker("restore", file, *elsewhere)
        assert banker.lines("events", *elsewhere) == feed
        assert savings(banker, *elsewhere) == {"jar": (6, 10), "copy": (10, 0)}
    finally:
        LocalService(tmp_path / "restored").stop()


def test_the_projection_follows_forks_renames_and_deletes(banker):
    banker("submit", "-", input="new piggybank jar\nsend jar deposit amount=5")
    with banker.client() as client:
        client.rename("jar", "pot")
        banker("fork", "pot", "copy")
        assert savings(banker, "--position", client.position()) == {"pot": (5, 5), "copy": (5, 0)}
        client.delete("pot")
        assert savings(banker, "--position", end := client.position()) == {"copy": (5, 0)}
        uid = client.entity("copy").uid
    assert banker.json("projection", "rebuild", "savings")["position"] == end
    assert banker.json("projection", "show", "savings", uid)["document"]["balance"] == 5
    (line,) = (each for each in banker.lines("projection", "list") if each["name"] != "pet-lives")
    assert (line["name"], line["position"], line["lag"]) == ("savings", end, 0)
    assert (
        "no position" in banker("projection", "show", "savings", "--position", 99, status=2).stderr
    )
    assert "from: pet-lives, savings" in banker("projection", "show", "debts", status=2).stderr


def test_a_service_from_an_environment_without_the_plug_in_takes_it_on(own_lifectl, banker):
    own_lifectl("pet", "new", "rex")
    banker("new", "piggybank", "jar")
    assert banker.json("send", "jar", "deposit", "amount=2")["balance"] == 2
    assert own_lifectl.json("show", "jar")["balance"] == 2
    assert "not an installed kind" in own_lifectl("new", "piggybank", "x", status=2).stderr
    own_lifectl("down")
    own_lifectl("pet", "feed", "rex")
    assert savings(banker) == {"jar": (2, 2)}


def test_a_running_service_notices_an_install_and_an_upgrade(own_lifectl, tmp_path):
    environment = Environment(tmp_path / "venv")
    lifectl = Lifectl(own_lifectl.home, **environment.variables)
    lifectl("pet", "new", "rex")
    supervisor = LocalService(lifectl.home).supervisor
    pid = supervisor.pid()
    environment.pip("install", package := shutil.copytree(EXAMPLE, tmp_path / "package"))
    eventually(lambda: "savings" in LocalService(lifectl.home).home.plug_ins.read_text())
    lifectl("submit", "-", input="new piggybank jar\nsend jar deposit amount=5")
    assert savings(lifectl) == {"jar": (5, 5)}

    for name, old, new in (
        ("__init__.py", '"withdraw": Withdraw', '"withdraw": Withdraw, "tip": Deposit'),
        ("__init__.py", "[Deposited(amount=amount,", "[Deposited(amount=amount + 100,"),
        ("savings.py", '"paid_in": 0', '"paid_in": 1000'),
        ("savings.py", '["piggybank"]', '["piggybank"], version=2'),
    ):
        file = package / "piggybank" / name
        file.write_text(file.read_text().replace(old, new))
    environment.pip("install", package)
    assert savings(lifectl) == {"jar": (5, 1005)}
    assert lifectl.json("send", "jar", "tip", "amount=1")["balance"] == 106
    assert supervisor.pid() == pid


def test_a_plug_in_that_fails_is_named_and_harms_no_other(banker, tmp_path):
    (info := tmp_path / "path" / "broken-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: broken\nVersion: 1\n")
    (info / "entry_points.txt").write_text(BROKEN)
    (info.parent / "raising.py").write_text("raise SystemExit('no licence')")
    (info.parent / "faulty.py").write_text(FAULTY)
    banker.env["PYTHONPATH"] += f":{info.parent}"

    errors = {each["kind"]: each["error"] for each in banker.lines("kinds")}
    assert "no licence" in errors.pop("raises")
    assert '"piggybank"' in errors.pop("misnamed")
    assert "does not take Withdraw" in errors.pop("forgetful")
    assert errors == dict.fromkeys(["pet", "piggybank", "search", "world"])
    assert "the package broken" in banker("new", "raises", "x", status=4).stderr

    banker("submit", "-", input="new piggybank jar\nsend jar deposit amount=5\npet new rex")
    assert savings(banker) == {"jar": (5, 5)}
    stopped = banker("projection", "show", "unlucky", status=None).stderr
    assert "ZeroDivisionError" in stopped
    lines = {each["name"]: each for each in banker.lines("projection", "list")}
    (deposit,) = banker.lines("events", "--type", "Deposited")
    assert lines["unlucky"]["error"]["position"] == deposit["position"]
    assert "No module named 'nowhere'" in lines["absent"]["error"]["message"]
    assert lines.pop("pet-lives")["state"] == "running"
    assert [each["state"] for each in lines.values()] == ["stopped", "running", "stopped"]
