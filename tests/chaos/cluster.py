"""Two servers behind proxies, twelve supervisors and three clients, and the ways to hurt them."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Timer

import redis

from lifeservice.api.client import Client
from lifeservice.jobs import queues
from lifeservice.jobs.heartbeats import live_workers
from tests.support.counter import WITH_COUNTER
from tests.support.processes import EAGER_BLOCKS, LIFECTL, Lifectl, RedisServer, eventually
from tests.support.proxy import Proxy

ROOT = Path(__file__).parents[2]
COMMAND_WORKERS = 12
SPIN = """
local function now() local time = redis.call('TIME') return time[1] + time[2] / 1e6 end
local deadline = now() + ARGV[1]
while now() < deadline do end
"""


def is_taken(command, *arguments):
    try:
        command(*arguments)
    except redis.ResponseError:
        return False  # The server is busy with an earlier fault.
    return True


class Cluster(ExitStack):
    def __init__(self, folder, dice, seed, path):
        super().__init__()
        self.folder, self.dice = folder, dice
        soon_busy = ("--busy-reply-threshold", "50")
        self.log = self.enter_context(RedisServer(folder / "log", *soon_busy))
        self.scratch = self.enter_context(
            RedisServer(folder / "scratch", "--appendonly", "no", *soon_busy)
        )
        self.proxies = [self.enter_context(Proxy(each.port)) for each in (self.log, self.scratch)]
        self.client = self.enter_context(Client(self.log.url, scratch_url=self.scratch.url))
        urls = {"LIFECTL_URL": self.proxies[0].url, "LIFECTL_SCRATCH_URL": self.proxies[1].url}
        self.lifectl = Lifectl(
            folder / "unused",
            **urls,
            PYTHONPATH=os.pathsep.join([*path, EAGER_BLOCKS, WITH_COUNTER]),
        )
        self.output = self.enter_context((folder / "output.txt").open("a"))
        self.journals = [folder / f"seed{seed}-client{n}" for n in range(3)]
        # Two have a step worker too, and every other one lacks the counter's kind.
        lacking = ["env", f"PYTHONPATH={os.pathsep.join([*path, EAGER_BLOCKS])}"]
        self.supervisors = [
            self._start([*lacking * (n % 2), LIFECTL, "worker", "-n", "1" if n < 2 else "0"])
            for n in range(COMMAND_WORKERS)
        ]
        self._timers = []
        self.clients, self.frozen, self.crashed_clients = [], [], 0
        self.callback(self._kill_all)
        self.faults = [
            *(self.kill_worker, self.kill_worker, self.freeze_worker, self.freeze_worker),
            *(self.kill_supervisor, self.kill_client, self.kill_log, self.kill_scratch),
            *(self.cut_connections, self.lose_reply, self.empty_queues),
            *(self.lose_replicas, self.run_long_script),
        ]

    def start_traffic(self):
        command = [sys.executable, "-m", "tests.chaos.traffic"]
        self.clients = [self._start([*command, journal]) for journal in self.journals]

    def stop_traffic(self, seconds):
        self.thaw(everyone=True)
        for timer in self._timers:
            timer.join()
        (self.folder / "stop").touch()
        self.crashed_clients += sum(client.wait(seconds) != 0 for client in self.clients)

    def kill_worker(self):
        self._signal_a_worker(signal.SIGKILL)

    def freeze_worker(self):
        pid = self._signal_a_worker(signal.SIGSTOP)
        self.frozen.append((time.monotonic() + self.dice.uniform(0.1, 7), pid))

    def thaw(self, everyone=False):
        for until, pid in list(self.frozen):
            if everyone or until < time.monotonic():
                self.frozen.remove((until, pid))
                if self._is_ours(pid):
                    os.kill(pid, signal.SIGCONT)

    def kill_supervisor(self):
        self._replace_one(self.supervisors, among=self.dice.choice([2, COMMAND_WORKERS]))

    def kill_client(self):
        self.crashed_clients += self._replace_one(self.clients) != -signal.SIGKILL

    def kill_log(self):
        self._restart(self.log)

    def kill_scratch(self):
        self._restart(self.scratch)

    def cut_connections(self):
        self.dice.choice(self.proxies).cut()

    def lose_reply(self):
        self.proxies[0].lose_reply_to = b"EVALSHA"

    def empty_queues(self):
        scratch = self.client.stores.scratch
        scratch.delete(*(queues.PrefixedQueue.named(name, scratch).key for name in queues.QUEUES))

    def lose_replicas(self):
        """For up to 4 s, a server answers every write with NOREPLICAS."""
        server = self.dice.choice([self.log, self.scratch])
        self._in_background(0, server.redis.config_set, "min-replicas-to-write", 1)
        self._in_background(
            self.dice.uniform(0.5, 4), server.redis.config_set, "min-replicas-to-write", 0
        )

    def run_long_script(self):
        """For up to 3 s, a server answers everything with BUSY."""
        server = self.dice.choice([self.log, self.scratch])
        self._in_background(0, server.redis.eval, SPIN, 0, self.dice.uniform(0.3, 3))

    def _in_background(self, delay, command, *arguments):
        def run():
            # A server that has been killed comes back without the fault.
            with suppress(redis.ConnectionError):
                eventually(lambda: is_taken(command, *arguments))

        self._timers = [*filter(Timer.is_alive, self._timers), Timer(delay, run)]
        self._timers[-1].start()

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
        found = subprocess.run(["ps", "-o", "ppid=", "-p", str(pid)], capture_output=True)
        return int(found.stdout or 0) in {supervisor.pid for supervisor in self.supervisors}

    def _restart(self, server):
        server.kill()
        time.sleep(self.dice.uniform(0, 0.3))
        server.start()

    def _replace_one(self, processes, among=None):
        index = self.dice.randrange(among or len(processes))
        victim = processes[index]
        victim.kill()
        processes[index] = self._start(victim.args)
        return victim.wait()

    def _start(self, command):
        streams = {"stdout": self.output, "stderr": self.output}
        return subprocess.Popen(command, env=self.lifectl.env, cwd=ROOT, **streams)

    def _kill_all(self):
        self.thaw(everyone=True)
        for process in self.clients + self.supervisors:
            process.kill()
            process.wait()
