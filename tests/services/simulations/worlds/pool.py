"""Workers that a test moves by hand, one job at a time, on a real server."""

from dataclasses import replace
from itertools import cycle
from pathlib import Path

from lifecore.life.engines.choice import open_engine
from lifecore.life.limits import Limits
from lifecore.life.seeding.options import specify
from lifecore.world.boards import summary_of
from lifeservice.jobs import queues
from lifeservice.jobs.heartbeats import Heartbeat
from lifeservice.rule_files import RuleFiles
from lifeservice.runtime.command_handler import handle_commands
from lifeservice.simulations.worlds.commands import cancel_request
from lifeservice.simulations.worlds.creation import create_request
from lifeservice.simulations.worlds.stepping import job, manager
from lifeservice.simulations.worlds.stepping.run_store import RunStore
from lifeservice.store.records import fresh_id
from tests.support.by_hand import step_request


def peak_mib(pid):
    (line,) = (x for x in Path(f"/proc/{pid}/status").read_text().splitlines() if "VmHWM" in x)
    return int(line.split()[1]) / 1024


def spec(pattern=None, seed=1, density=None, **options):
    fields = dict.fromkeys(("size", "topology", "rule", "seed", "reseed"))
    fields |= options | {"pattern": pattern, "random": density}
    return specify(fields, seed, Limits(), None, RuleFiles())


def engine_at(spec, generation=0):
    engine = open_engine(spec.board(), Limits())
    engine.advance(generation)
    return engine


def agrees(state, engine):
    return dict(summary_of(engine.board())).items() <= state.items()


class Died(BaseException):
    """Stands for SIGKILL: no handler in a job sees it."""


class ManualPool:
    """All its calls are about the world named "w"."""

    def __init__(self, client, monkeypatch):
        self.client, self.stores = client, client.stores
        self.names, self.paused, self.seconds_skipped = ["a", "b", "c"], {}, 0
        self.has_jobs = True
        self._monkeypatch, self._memories, self._worker = monkeypatch, {}, ""
        self._queue = queues.PrefixedQueue.named(queues.SLICES, self.stores.scratch)
        monkeypatch.setattr(job, "current_worker", lambda: self._worker)
        for module in (job, manager):
            monkeypatch.setattr(module, "live_workers", self._heartbeats)
        read = RunStore.read
        monkeypatch.setattr(RunStore, "read", lambda runs: self._later(read(runs)))

    @property
    def head(self):
        return self.stores.log.find("w")

    @property
    def runs(self):
        return RunStore(self.stores.scratch, self.head.uid)

    def create(self, spec, id=None):
        self.client.stores.log.append(create_request(self.stores, "w", spec, id or fresh_id()))
        self.poll()
        return spec

    def start(self, generations, until_stable=False):
        request = step_request("w", generations, until_stable)
        self.client.stores.log.append(request)
        self.poll()
        return request.id

    def finish(self, id, between=lambda: None):
        """Let the workers take turns until that command is answered."""
        receipt, log = self.stores.log.receipt(id), self.stores.log
        for _, name in zip(range(5000), cycle(range(len(self.names))), strict=False):
            if log.head(receipt.uid).answered[receipt.lane] >= receipt.number:
                return self.client.outcome(id).state
            between()
            if not self.turn(self.names[name % len(self.names)]) and not self.paused:
                self.poll()
        raise AssertionError("The step is stuck")

    def step(self, generations, until_stable=False):
        return self.finish(self.start(generations, until_stable))

    def cancel(self):
        request = cancel_request(self.stores.log, self.head, fresh_id())
        self.client.stores.log.append(request)
        self.poll()
        return self.client.outcome(request.id).state

    def poll(self):
        for uid in self.stores.log.due(0):
            handle_commands(self.stores, uid)

    def turn(self, name):
        """Run that worker's job to its end or its next pause. False if it has none."""
        turns = self.paused.pop(name, None) or self._take()
        if turns is None:
            return False
        self._worker = name
        memory = self._memories.setdefault(name, {"_idle_cache": [], "_open_jobs": set()})
        for variable, value in memory.items():
            self._monkeypatch.setattr(job, variable, value)
        for _ in turns:
            self.paused[name] = turns
            break
        return True

    def run_until(self, condition):
        for _, name in zip(range(5000), cycle(self.names), strict=False):
            if condition():
                return
            if not self.turn(name) and not self.paused:
                self.poll()
        raise AssertionError("It never happened")

    def reach(self, generation):
        self.run_until(lambda: self.runs.run().grid.generation >= generation)
        return self.runs.run().grid.generation

    def replace(self, name):
        """That worker is dead, and another has started."""
        self.names[self.names.index(name)] = name + "+"
        self.paused.pop(name, None)
        self.seconds_skipped += 2

    def lose_scratch(self):
        self.stores.scratch.flushdb()

    def _take(self):
        id = self.stores.scratch.lpop(self._queue.key)
        if id and self.stores.scratch.exists(key := queues.PrefixedJob.key_for(id.decode())):
            arguments = self._queue.fetch_job(id.decode()).args
            self.stores.scratch.delete(key)
            return job.work(self.stores, *arguments)
        return None

    def _heartbeats(self, *_):
        held = [self.head.uid] if self.has_jobs and self.stores.log.find("w") else []
        return [Heartbeat(name, 0, "", "", [], "idle", open_jobs=held) for name in self.names]

    def _later(self, state):
        return state and replace(state, now=state.now + self.seconds_skipped)
