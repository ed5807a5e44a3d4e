"""Two servers behind proxies, two supervisors and three clients, and the ways to hurt them."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from lifeservice.api.client import Client
from lifeservice.jobs import queues
from lifeservice.jobs.heartbeats import live_workers
from tests.support.processes import EAGER_PLOTS, LIFECTL, Lifectl, RedisServer, eventually
from tests.support.proxy import Proxy

ROOT = Path(__file__).parents[2]


class Cluster(ExitStack):
    def __init__(self, folder, dice, seed, path):
        super().__init__()
        self.folder, self.dice = folder, dice
        self.log = self.enter_context(RedisServer(folder / "log"))
        self.scratch = self.enter_context(RedisServer(folder / "scratch", "--appendonly", "no"))
        self.proxies = [self.enter_context(Proxy(each.port)) for each in (self.log, self.scratch)]
        self.client = self.enter_context(Client(self.log.url, scratch_url=self.scratch.url))
        urls = {"LIFECTL_URL": self.proxies[0].url, "LIFECTL_SCRATCH_URL": self.proxies[1].url}
        self.lifectl = Lifectl(
            folder / "unused", **urls, PYTHONPATH=os.pathsep.join([*path, EAGER_PLOTS])
        )
        self.output = self.enter_context((folder / "output.txt").open("a"))
        self.journals = [folder / f"seed{seed}-client{n}" for n in range(3)]
        self.supervisors = [self._start([LIFECTL, "worker", "-n", "1"]) for _ in range(2)]
        self.clients, self.frozen, self.crashed_clients = [], [], 0
        self.callback(self._kill_all)
        self.faults = [
            *(self.kill_worker, self.kill_worker, self.freeze_worker, self.freeze_worker),
            *(self.kill_supervisor, self.kill_client, self.kill_log, self.kill_scratch),
            *(self.cut_connections, self.lose_reply, self.empty_queues),
        ]

    def start_traffic(self):
        command = [sys.executable, "-m", "tests.chaos.traffic"]
        self.clients = [self._start([*command, journal]) for journal in self.journals]

    def stop_traffic(self, seconds):
        self.thaw(everyone=True)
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
        self._replace_one(self.supervisors)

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
        for name in (queues.COMMANDS, queues.SLICES):
            scratch.delete(queues.PrefixedQueue.named(name, scratch).key)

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

    def _replace_one(self, processes):
        index = self.dice.randrange(len(processes))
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
