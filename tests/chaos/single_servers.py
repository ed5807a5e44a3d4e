"""A cluster on one log server and one scratch server, each behind a proxy."""

import time
from contextlib import suppress
from threading import Timer

import redis

from tests.chaos.cluster import Cluster
from tests.support.processes import RedisServer, eventually
from tests.support.proxy import Proxy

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


class SingleServers(Cluster):
    def start_servers(self):
        folder, self._timers = self.folder, []
        soon_busy = ("--busy-reply-threshold", "50")
        self.log = self.enter_context(RedisServer(folder / "log", *soon_busy))
        self.scratch = self.enter_context(
            RedisServer(folder / "scratch", "--appendonly", "no", *soon_busy)
        )
        self.proxies = [self.enter_context(Proxy(each.port)) for each in (self.log, self.scratch)]
        return (self.log.url, self.scratch.url), [proxy.url for proxy in self.proxies]

    def server_faults(self):
        return [
            *(self.kill_log, self.kill_scratch, self.cut_connections, self.lose_reply),
            *(self.lose_replicas, self.run_long_script),
        ]

    def end_server_faults(self):
        for timer in self._timers:
            timer.join()

    def kill_log(self):
        self._restart(self.log)

    def kill_scratch(self):
        self._restart(self.scratch)

    def cut_connections(self):
        self.dice.choice(self.proxies).cut()

    def lose_reply(self):
        self.proxies[0].lose_reply_to = b"EVALSHA"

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

    def _restart(self, server):
        server.kill()
        time.sleep(self.dice.uniform(0, 0.3))
        server.start()
