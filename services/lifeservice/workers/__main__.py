"""One worker process, as a supervisor starts it: QUEUE NAME SUPERVISOR_NAME."""

import ctypes
import gc
import logging
import os
import signal
import socket
import sys
import threading

from lifeservice.jobs.heartbeats import Heartbeat
from lifeservice.jobs.queues import COMMANDS, COMMANDS_JOB
from lifeservice.jobs.worker import JobFunction, Worker
from lifeservice.runtime.command_handler import handle_commands
from lifeservice.runtime.registry import installed_kinds, simulation_for
from lifeservice.settings import Settings
from lifeservice.store.stores import Stores

_PR_SET_PDEATHSIG = 1
_STEP_NICENESS = 10


def die_with_supervisor() -> None:
    def exit_when_pipe_closes() -> None:
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=exit_when_pipe_closes, daemon=True).start()
    if sys.platform == "linux":
        # The kernel's way also reaches a worker that is frozen.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def main(queue: str, name: str, supervisor: str) -> None:
    die_with_supervisor()
    logging.basicConfig(format=f"{queue} worker {os.getpid()}: %(message)s")
    settings = Settings.resolve()
    assert settings.url
    stores = Stores.at(settings.url, settings.scratch_url, role="worker")
    stores.log.redis.retry_seconds = stores.scratch.retry_seconds = 1
    kinds = [simulation_for(kind) for kind in installed_kinds()]
    jobs: dict[str, JobFunction] = {COMMANDS_JOB: handle_commands}
    if queue != COMMANDS:
        jobs = {name: job for kind in kinds for name, job in kind.jobs.items()}
        os.nice(_STEP_NICENESS)  # A pet is answered at once even when steps fill every core.

    def warm_up() -> None:
        for kind in kinds if queue != COMMANDS else ():
            kind.warm_up()
        gc.freeze()
        gc.set_threshold(50_000)  # A commit's events are many, and none of them is garbage.

    presence = Heartbeat(name, os.getpid(), socket.gethostname(), supervisor, [queue])
    worker = Worker(stores, presence, jobs)
    signal.signal(signal.SIGTERM, lambda *_: worker.stopping.set())
    worker.serve(warm_up)


if __name__ == "__main__":
    main(*sys.argv[1:])
