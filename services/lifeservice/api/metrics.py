"""The service's metrics, in Prometheus's text format. The servers keep the counts."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import accumulate
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from lifeservice.api.status import examine, running_stores
from lifeservice.errors import Unreachable
from lifeservice.jobs import queues
from lifeservice.settings import Settings
from lifeservice.simulations.worlds.storage import work_done
from lifeservice.store.connection.checks import if_allowed
from lifeservice.store.connection.server import Server
from lifeservice.store.records import Json
from lifeservice.store.stores import Stores

# In milliseconds, as commit.lua spells them.
_BOUNDS = (1, 2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10000, 30000, 60000, float("inf"))


def metrics(settings: Settings) -> str:
    with running_stores(settings) as stores:
        return generate_latest(_Service(stores)).decode()


class _Service(Collector):
    def __init__(self, stores: Stores | None) -> None:
        self._stores = stores

    def collect(self) -> Iterator[Metric]:
        stores = self._stores
        report: Json = examine(stores) if stores else {"healthy": False}
        yield _gauge("healthy", "1 if commands are being carried out.", report["healthy"])
        if stores is None:
            return
        yield from _counters(stores.log.redis)
        yield from _feed_and_backlog(report)
        memory = {"log": report["storage"]["memory_bytes"], "scratch": None}
        with suppress(Unreachable):
            yield from _work(stores.scratch, report["workers"])
            if stores.scratch.label != stores.log.redis.label:
                memory["scratch"] = if_allowed(stores.scratch.info).get("used_memory")
        if known := {server: size for server, size in memory.items() if size is not None}:
            yield _gauges("memory_bytes", "Memory that each server uses.", "server", known)
        if (size := report["storage"]["disk_bytes"]) is not None:
            yield _gauge("disk_bytes", "Size of the log's append-only files.", size)


def _counters(log_server: Server) -> Iterator[Metric]:
    stored: Any = log_server.hgetall(work_done.KEY)
    counts = {field.decode(): float(count) for field, count in sorted(stored.items())}
    commands = CounterMetricFamily(
        "lifectl_commands", "Commands that were decided.", labels=["kind", "outcome"]
    )
    for field, count in counts.items():
        if field.startswith("commands:"):
            commands.add_metric(field.removeprefix("commands:").rsplit(":", 1), count)
    yield commands
    generations, updates = counts.get("generations", 0), counts.get("cell_updates", 0)
    yield CounterMetricFamily("lifectl_generations", "Generations stepped.", generations)
    yield CounterMetricFamily("lifectl_cell_updates", "Cells of finite grids stepped.", updates)
    bounds = (floatToGoString(bound / 1000) for bound in _BOUNDS)  # type: ignore[no-untyped-call]
    totals = accumulate(counts.get(f"latency:{bound}", 0) for bound in _BOUNDS)
    yield HistogramMetricFamily(
        "lifectl_commit_latency_seconds",
        "Time from a request's append to the commit of its outcome.",
        buckets=list(zip(bounds, totals, strict=True)),
        sum_value=counts.get("latency:sum", 0) / 1000,
    )


def _feed_and_backlog(report: Json) -> Iterator[Metric]:
    end, age = report["position"], report["oldest_pending_seconds"]
    yield _gauge("pending_requests", "Requests that have no outcome yet.", report["pending"])
    yield _gauge("oldest_pending_seconds", "Age of the oldest request that has not begun.", age)
    if end is None:
        return
    yield _gauge("feed_position", "The feed's last position.", end)
    lags = {name: max(end - position, 0) for name, position in report["subscriptions"].items()}
    yield _gauges("subscription_lag", "Positions yet to be taken.", "subscription", lags)
    lags = {each["name"]: each["lag"] for each in report["projections"]}
    yield _gauges("projection_lag", "Positions yet to be folded.", "projection", lags)
    stopped = {each["name"]: bool(each["error"]) for each in report["projections"]}
    yield _gauges("projection_stopped", "1 if its fold has raised.", "projection", stopped)


def _work(scratch: Server, workers: list[Json]) -> Iterator[Metric]:
    depths = {queue: queues.length(scratch, queue) for queue in queues.QUEUES}
    yield _gauges("queue_depth", "Jobs that wait in each queue.", "queue", depths)
    counts = Counter((worker["queues"][0], worker["state"]) for worker in workers)
    family = GaugeMetricFamily("lifectl_workers", "Live workers.", labels=["queue", "state"])
    for queue in queues.QUEUES:
        for state in ("starting", "idle", "working"):
            family.add_metric([queue, state], counts[queue, state])
    yield family


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"lifectl_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"lifectl_{name}", meaning, labels=[label])
    for each, value in values.items():
        family.add_metric([each], value)
    return family
