"""A soup on the plane, shared by real workers."""

import os
import signal

from lifeservice.api.control import up
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.local.service import LocalService
from lifeservice.simulations.worlds.stepping.run_store import RunStore
from tests.e2e.life.test_worlds import claims, latest, start
from tests.services.simulations.worlds.pool import agrees, engine_at, spec
from tests.support.processes import Lifectl, eventually

# Day & Night stays active and hardly spreads, so it is worth sharing for as long as it runs.
SOUP = {"size": "4096x8192", "topology": "plane", "rule": "B3678/S34678", "seed": 1}


def test_two_workers_share_the_plane_and_outlive_a_kill(tmp_path):
    lifectl = Lifectl(tmp_path / "home")
    try:
        with lifectl.client() as client:
            up(client, 2)
            client.new_world("w", density=0.5, **SOUP)
            start(client, "w", 100_000)
            runs = RunStore(client.stores.scratch, client.entity("w").uid)

            def both_at_work():
                names = {claim.worker for claim in claims(client, "w")}
                return len(names) == 2 and min(names)

            name = eventually(both_at_work, 60)
            (pid,) = (x.pid for x in live_workers(client.stores.scratch) if x.name == name)
            os.kill(pid, signal.SIGKILL)
            for _ in range(2):  # The first round may have needed nothing more of it.
                before = latest(client, "w")
                eventually(lambda before=before: latest(client, "w") > before, seconds=30)
            state = client.cancel("w").state
            assert runs.run().grid.layout.form == "rows"
            assert agrees(state, engine_at(spec(density=0.5, **SOUP), state["generation"]))
    finally:
        LocalService(lifectl.home).stop()
