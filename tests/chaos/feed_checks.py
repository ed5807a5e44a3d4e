"""What must be true of the feed, its readers and the projections once the faults have ended."""

import time
from array import array
from collections import defaultdict
from contextlib import suppress
from itertools import zip_longest

from lifeservice.store.documents import Documents
from lifeservice.store.log import PROJECTIONS_NOTICE
from tests.chaos.digests import DIGESTS
from tests.chaos.readers import fingerprint
from tests.chaos.traffic import operation, read_journal
from tests.support.counter import RECORDS, TOTALS
from tests.support.processes import eventually

PROJECTIONS = {"digests": DIGESTS, "totals": TOTALS, "records": RECORDS}
_STALL_SECONDS = 60


class FinalFeed:
    """One pass over the feed, which keeps a few numbers for each record."""

    def __init__(self, client):
        self.positions, self.fingerprints, self.deleted = array("q"), array("q"), set()
        self.events = defaultdict(lambda: array("q"))
        self.counters = defaultdict(list)
        self.documents = {name: {} for name in PROJECTIONS}
        for record in client.all_events():
            self.positions.append(record["position"])
            self.fingerprints.append(fingerprint(record))
            if record["type"] == "Deleted":
                self.deleted.add(hash(record["uid"]))
            elif record["version"]:
                self.events[record["name"]].append(self.fingerprints[-1])
            if record["kind"] == "counter":
                self.counters[record["name"]].append(record["type"])
            self._fold(record)

    def _fold(self, record):
        for name, projection in PROJECTIONS.items():
            is_read = not projection.kinds or record["kind"] in projection.kinds
            if is_read and (key := projection.key(record)) is not None:
                documents = self.documents[name]
                documents[key] = projection.evolve(documents.get(key), record)


def feed_objections(cluster, patience):
    client = cluster.client
    feed = FinalFeed(client)

    def have_caught_up():
        cluster.tend()
        return min(cluster.follower.last, cluster.subscribers.last) >= feed.positions[-1]

    with suppress(AssertionError):  # What they lack is reported below.
        eventually(have_caught_up, patience)
    yield from _check_readers("the follower", cluster.follower, feed)
    yield from _check_readers("the subscription", cluster.subscribers, feed)
    if cluster.follower.repeats:
        yield f"the follower saw {cluster.follower.repeats} records twice or out of order"
    yield from _check_entities(client, feed)
    for journal in cluster.journals:
        yield from _check_throwaways(journal, feed)
    for name, folded in feed.documents.items():
        yield from _check_projection(client, name, folded)


def _check_readers(who, readers, feed):
    """They first saw the records in the feed's order, and no others but deleted entities'."""
    if readers.crashes:
        yield f"{who} met an error {readers.crashes} times"
    expected = zip(feed.positions, feed.fingerprints, strict=True)
    due = next(expected, None)
    seen = zip(readers.positions, readers.fingerprints, readers.uids, strict=False)
    for position, said, uid in seen:
        if due and position > due[0]:
            break
        if (position, said) == due:
            due = next(expected, None)
        elif uid not in feed.deleted:
            yield f"{who} saw a record at position {position} that the feed does not have"
            return
    if due:
        yield f"{who} missed position {due[0]}"


def _check_entities(client, feed):
    """The feed has each entity's own events once and in order, and no others."""
    entities = {entity.name: entity for entity in client.entities()}
    if strays := feed.events.keys() - entities.keys():
        yield f"the feed has events of {sorted(strays)}, which do not exist"
    for name, entity in entities.items():
        own = (each for each in client.events(name) if each["version"] > (entity.forked_at or 0))
        if any(a != b for a, b in zip_longest(map(fingerprint, own), feed.events[name])):
            yield f"the feed does not have the events of {name} once each and in order"


def _check_throwaways(journal, feed):
    """An acknowledged fork, rename and delete each took effect once."""
    for id in read_journal(journal)[1]:
        kind, name, _ = operation(id)
        if kind == "throwaway":
            found = [feed.counters.get(name + suffix) for suffix in ("", "-fork", "-kept")]
            if found != [None, None, ["Forked", "Added", "Renamed"]]:
                yield f"{id} left these records of its three names: {found}"


def _check_projection(client, name, folded):
    """What the workers made under fire, and then a fresh rebuild, equal a fold done here."""
    documents, end = Documents(client.stores.log.redis, name), client.position()
    for which in ("as it was kept up", "rebuilt"):
        if which == "rebuilt":
            documents.request_rebuild()
        if not _becomes_current(client, documents, PROJECTIONS[name].kinds, end):
            yield f"the projection {name}, {which}, is stuck at {documents.progress()}"
        elif documents.served() != folded:
            yield f"the projection {name}, {which}, is not a fold of the feed"


def _becomes_current(client, documents, kinds, end):
    client.stores.log.notify(PROJECTIONS_NOTICE)
    rewrites, last, deadline = documents.rewrites(kinds), None, 0
    while True:
        served, _ = progress = documents.progress()
        if served and served.rewrites == rewrites and served.position >= end:
            return True
        if progress != last:
            last, deadline = progress, time.monotonic() + _STALL_SECONDS
        elif time.monotonic() > deadline:
            return False
        time.sleep(0.05)
