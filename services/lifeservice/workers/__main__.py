"""One worker process, as a supervisor starts it: QUEUE NAME SUPERVISOR_NAME."""

import gc
import logging
import os
import signal
import socket
import sys

from lifeservice.jobs.heartbeats import Heartbeat
from lifeservice.jobs.queues import COMMANDS, COMMANDS_JOB, DUE_JOB, PROJECTION_JOB
from lifeservice.jobs.worker import JobFunction, Worker
from lifeservice.runtime.command_handler import handle_commands
from lifeservice.runtime.projections import project
from lifeservice.runtime.registry import SIMULATIONS, installed, simulation_for
from lifeservice.runtime.scheduling import handle_due
from lifeservice.settings import Settings
from lifeservice.store.stores import Stores
from lifeservice.workers import health

logger = logging.getLogger(__name__)

_STEP_NICENESS = 10


def load_jobs(queue: str) -> dict[str, JobFunction]:
    """Load the installed simulations, and return the jobs that this queue's worker may run.

    A simulation that fails to load is left to other workers. If that leaves nothing to run, the
    process exits with the cause as its last output, which the supervisor passes on.
    """
    jobs: dict[str, JobFunction] = {}
    if queue == COMMANDS:
        jobs = {COMMANDS_JOB: handle_commands, DUE_JOB: handle_due, PROJECTION_JOB: project}
    cause = "No installed simulation has jobs for a step worker."
    for kind in installed(SIMULATIONS):
        try:
            simulation = simulation_for(kind)
            if queue != COMMANDS:
                simulation.warm_up()
                jobs |= simulation.jobs
        except Exception as error:
            logger.exception("The simulation %r failed to load", kind)
            detail = " ".join(str(error).split())
            cause = f"The simulation {kind!r} failed to load: {type(error).__name__}: {detail}"
    if not jobs:
        sys.exit(cause)
    return jobs


def main(queue: str, name: str, supervisor: str) -> None:
    health.attach_to_supervisor()
    logging.basicConfig(format=f"{queue} worker {os.getpid()}: %(message)s")
    settings = Settings.resolve()
    assert settings.url
    stores = Stores.at(settings.url, settings.scratch_url, role="worker")
    stores.log.redis.retry_seconds = stores.scratch.retry_seconds = 1
    if queue != COMMANDS:
        os.nice(_STEP_NICENESS)  # A pet is answered at once even when steps fill every core.
    worker = Worker(
        stores, Heartbeat(name, os.getpid(), socket.gethostname(), supervisor, [queue]), {}
    )

    def warm_up() -> None:
        worker.jobs = load_jobs(queue)
        gc.freeze()
        gc.set_threshold(50_000)  # A commit's events are many, and none of them is garbage.
        health.report(health.READY)

    signal.signal(signal.SIGTERM, lambda *_: worker.stopping.set())
    worker.serve(warm_up)


if __name__ == "__main__":
    main(*sys.argv[1:])
