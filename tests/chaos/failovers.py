"""A cluster whose log has replicas and Sentinels, and whose every fault is a failover."""

from contextlib import contextmanager

from tests.chaos.cluster import Cluster
from tests.support.processes import RedisServer, eventually
from tests.support.sentinel import ReplicaSet


class Failovers(Cluster):
    """The log has three servers. For a fault of a primary with one replica, the third is down."""

    command_workers = 4

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.faults = self.server_faults()

    def start_servers(self):
        self.servers = self.enter_context(ReplicaSet(self.folder, replicas=2))
        scratch = self.enter_context(RedisServer(self.folder / "scratch", "--appendonly", "no"))
        return [(self.servers.url, scratch.url)] * 2

    def server_faults(self):
        return [
            *(self.kill_primary_of_two, self.kill_primary_of_one),
            *(self.freeze_primary_of_one, self.cut_off_primary_of_one),
        ]

    def end_server_faults(self):
        self.servers.await_calm()

    def kill_primary_of_two(self):
        self._kill(replicas=2)

    def kill_primary_of_one(self):
        self._kill(replicas=1)

    def freeze_primary_of_one(self):
        with self._failover(replicas=1) as old:
            old.freeze()
            self.servers.await_failover(old)
            old.thaw()

    def cut_off_primary_of_one(self):
        """Clients go on writing to a primary that has lost its replica, and then its Sentinels."""

        def waits():
            return old.redis.info("commandstats").get("cmdstat_wait", {}).get("calls", 0)

        with self._failover(replicas=1) as old:
            old.network.cut_off("replicas")
            acknowledged, waited = self._acknowledged(), waits()
            eventually(lambda: self._acknowledged() > acknowledged + 6 or waits() > waited + 6, 60)
            old.network.cut_off("sentinels", *self.dice.choice([[], ["clients"]]))
            self.servers.await_failover(old)
            old.network.heal()

    def _kill(self, replicas):
        with self._failover(replicas) as old:
            old.kill()
            self.servers.await_failover(old)
            old.start()  # As a primary, until the Sentinels tell it otherwise.

    @contextmanager
    def _failover(self, replicas):
        """Yield a busy primary with this many replicas. Afterwards, wait until it is one itself."""
        primary = self.servers.primary()
        others = [node for node in self.servers.nodes if node is not primary]
        down = [node for node in others if node.process.poll() is not None]
        if replicas == 1 and not down:
            self.dice.choice(others).kill()
        elif replicas == 2 and down:
            down[0].start()
            down[0].follow(primary)
        self.servers.await_calm()
        before = self._acknowledged()
        eventually(lambda: self.tend() or self._acknowledged() > before, 120)
        yield primary
        self.servers.await_calm()

    def _acknowledged(self):
        return sum(journal.read_text().count('"acknowledged"') for journal in self.journals)
