"""Supervisors, three clients and three readers of the feed, and the ways to hurt them."""

import os
import signal
import subprocess
import sys
import time
from abc import abstractmethod
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from lifeservice.api.client import Client
from lifeservice.jobs import queues
from lifeservice.jobs.heartbeats import live_workers
from tests.chaos.digests import WITH_PLUG_INS
from tests.chaos.readers import Readers
from tests.support.processes import EAGER_BLOCKS, LIFECTL, Lifectl, eventually

ROOT = Path(__file__).parents[2]


def _parent(pid):
    found = subprocess.run(["ps", "-o", "ppid=", "-p", str(pid)], capture_output=True)
    return int(found.stdout or 0)


class Cluster(ExitStack):
    """All but the servers and their faults, which a subclass supplies."""

    command_workers = 12

    def __init__(self, folder, dice, seed, path):
        super().__init__()
        self.folder, self.dice = folder, dice
        (log, scratch), (url, scratch_url) = self.start_servers()
        self.client = self.enter_context(Client(log, scratch_url=scratch))
        self.lifectl = Lifectl(
            folder / "unused",
            LIFECTL_URL=url,
            LIFECTL_SCRATCH_URL=scratch_url,
            LIFECTL_REPLICAS=os.environ.get("LIFECTL_REPLICAS", ""),
            PYTHONUNBUFFERED="",  # A reader must print each line in one write.
            PYTHONPATH=os.pathsep.join([*path, EAGER_BLOCKS, WITH_PLUG_INS]),
        )
        self.output = self.enter_context((folder / "output.txt").open("a"))
        self.journals = [folder / f"seed{seed}-client{n}" for n in range(3)]
        # Two have a step worker too, and every other one lacks the plug-ins.
        lacking = ["env", f"PYTHONPATH={os.pathsep.join([*path, EAGER_BLOCKS])}"]
        self.supervisors = [
            self._start([*lacking * (n % 2), LIFECTL, "worker", "-n", "1" if n < 2 else "0"])
            for n in range(self.command_workers)
        ]
        self.clients, self.frozen, self.crashed_clients = [], [], 0
        self.callback(self._kill_all)
        self.follower = self.enter_context(closing(Readers(self._start)))
        self.subscribers = self.enter_context(closing(Readers(self._start, "chaos", count=2)))
        self.faults = [
            *(self.kill_worker, self.kill_worker, self.freeze_worker, self.freeze_worker),
            *(self.kill_supervisor, self.kill_client, self.empty_queues),
            *(self.kill_readers, self.freeze_readers, *self.server_faults()),
        ]

    @abstractmethod
    def start_servers(self):
        """Return the log's and scratch's URLs twice: for the checks, and for the processes."""

    @abstractmethod
    def server_faults(self):
        """Return the functions that each hurt a server or the way to it."""

    @abstractmethod
    def end_server_faults(self):
        """Return when the servers are sound again."""

    def tend(self):
        """Thaw the processes whose time has come, and restart the readers that have ended."""
        self.thaw()
        self.follower.restart_ended()
        self.subscribers.restart_ended()

    def start_traffic(self):
        command = [sys.executable, "-m", "tests.chaos.traffic"]
        self.clients = [self._start([*command, journal]) for journal in self.journals]

    def stop_traffic(self, seconds):
        self.thaw(everyone=True)
        self.end_server_faults()
        self.tend()
        (self.folder / "stop").touch()
        self.crashed_clients += sum(client.wait(seconds) != 0 for client in self.clients)

    def kill_worker(self):
        self._signal_a_worker(signal.SIGKILL)

    def freeze_worker(self):
        pid = self._signal_a_worker(signal.SIGSTOP)
        self.frozen.append((time.monotonic() + self.dice.uniform(0.1, 7), pid))

    def kill_readers(self):
        for process in self._some_readers():
            process.kill()
            process.wait()

    def freeze_readers(self):
        for process in self._some_readers():
            process.send_signal(signal.SIGSTOP)
            self.frozen.append((time.monotonic() + self.dice.uniform(0.1, 7), process.pid))

    def _some_readers(self):
        """Return the follower and one subscriber or both, since either may be the active one."""
        count = self.dice.randint(1, 2)
        return [*self.follower.processes, *self.dice.sample(self.subscribers.processes, count)]

    def thaw(self, everyone=False):
        for until, pid in list(self.frozen):
            if everyone or until < time.monotonic():
                self.frozen.remove((until, pid))
                if self._is_ours(pid) or _parent(pid) == os.getpid():
                    os.kill(pid, signal.SIGCONT)

    def kill_supervisor(self):
        self._replace_one(self.supervisors, among=self.dice.choice([2, self.command_workers]))

    def kill_client(self):
        self.crashed_clients += self._replace_one(self.clients) != -signal.SIGKILL

    def empty_queues(self):
        scratch = self.client.stores.scratch
        scratch.delete(*(queues.PrefixedQueue.named(name, scratch).key for name in queues.QUEUES))

    def _signal_a_worker(self, number):
        def victims():
            self.thaw()
            workers = live_workers(self.client.stores.scratch)
            return [worker for worker in workers if self._is_ours(worker.pid)]

        # Those in mid-job have the most to lose.
        workers = eventually(victims, 120)
        pid = self.dice.choice([each for each in workers if each.job] or workers).pid
        with suppress(ProcessLookupError):
            os.kill(pid, number)
        return pid

    def _is_ours(self, pid):
        return _parent(pid) in {supervisor.pid for supervisor in self.supervisors}

    def _replace_one(self, processes, among=None):
        index = self.dice.randrange(among or len(processes))
        victim = processes[index]
        victim.kill()
        processes[index] = self._start(victim.args)
        return victim.wait()

    def _start(self, command, stdout=None):
        streams = {"stdout": stdout or self.output, "stderr": self.output}
        return subprocess.Popen(command, env=self.lifectl.env, cwd=ROOT, **streams)

    def _kill_all(self):
        self.thaw(everyone=True)
        for process in self.clients + self.supervisors:
            process.kill()
            process.wait()
