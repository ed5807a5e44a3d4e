"""RQ's own tools see our queues and workers, and we use only its public names."""

import re
import subprocess
import sys
from pathlib import Path

import rq

import lifeservice
from lifeservice.jobs.heartbeats import live_workers
from tests.support.processes import Lifectl, RedisServer, eventually

DOCS = Path(__file__).parents[3] / "docs" / "service.md"


def rq_info(lifectl, url):
    """Run the command in the docs."""
    (command,) = re.findall(r"^RQ_KEY_PREFIX=.* rq info$", DOCS.read_text(), re.MULTILINE)
    variables = {"RQ_REDIS_URL": url, "PATH": str(Path(sys.executable).parent)}
    return subprocess.check_output(command, shell=True, env=lifectl.env | variables, text=True)


def test_rq_info_shows_the_private_services_queue_and_worker(tmp_path):
    lifectl = Lifectl(tmp_path)
    try:
        report = lifectl.json("up", "--workers", "0")
        shown = rq_info(lifectl, report["scratch_url"])
    finally:
        lifectl("down")
    assert re.search(r"^commands +\| 0", shown, re.MULTILINE)
    assert f" {report['workers'][0]['pid']}): idle commands" in shown


def test_rq_info_shows_live_workers_on_a_server_that_allows_only_our_keys(tmp_path):
    user = ["--user", "app", "on", ">pw", "~lifectl:*", "&lifectl:*", "+@all", "-@admin"]
    with RedisServer(tmp_path, *user) as server:
        url = server.url.replace("//", "//app:pw@")
        lifectl = Lifectl(tmp_path, LIFECTL_URL=url)
        with lifectl.client() as client, lifectl.background("worker", "-n", "1") as supervisor:
            eventually(lambda: len(live_workers(client.stores.scratch)) == 2)
            shown = rq_info(lifectl, url)
            for worker in live_workers(client.stores.scratch):
                assert re.search(rf"{worker.name} .* {worker.pid}\): \w+ {worker.queues[0]}", shown)
            assert "2 workers, 2 queues" in shown
            supervisor.kill()
            eventually(lambda: not live_workers(client.stores.scratch))
        assert "0 workers, 2 queues" in rq_info(lifectl, url)


def test_no_private_name_of_rq_is_called_or_overridden():
    def sources(package):
        return (file.read_text() for file in Path(package.__file__).parent.rglob("*.py"))

    private = re.compile(r"(?:def |\.)(_[a-z]\w*)")
    theirs = {name for text in sources(rq) for name in private.findall(text)}
    users = [text for text in sources(lifeservice) if re.search(r"^from rq\b", text, re.MULTILINE)]
    assert users
    assert not theirs & {name for text in users for name in private.findall(text)}
