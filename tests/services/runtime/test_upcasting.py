from dataclasses import replace

import pytest

from lifeservice import Failed
from lifeservice.runtime import registry
from lifeservice.store.records import CommitBatch, Outcome
from tests.support import counter
from tests.support.by_hand import send
from tests.support.counter import add


@pytest.fixture
def install(client, monkeypatch):
    """The counter "c" has an event of an older schema, and a cache made from it."""
    log = client.stores.log
    old = [(0, 0, b'{"type":"Bumped","v":-1,"tens":4}')]
    batch = CommitBatch(
        b'{"total":4}', {"total": 4}, events=old, outcomes={"main": [Outcome(1, 1)]}
    )
    log.commit(log.head(log.append(add("c", 1)).uid), [batch])

    def install(upcasters):
        monkeypatch.setattr(
            counter, "COUNTERS", replace(counter.COUNTERS, upcasters=upcasters, state_version=2)
        )
        registry.simulation_for.cache_clear()

    yield install
    registry.simulation_for.cache_clear()


def test_every_reader_sees_the_lifted_event_and_a_new_state_version_is_folded(client, install):
    install(
        {
            ("Bumped", -1): lambda fields: {"type": "Added", "amount": fields["tens"]},
            ("Added", 0): lambda fields: {"amount": 10 * fields["amount"]},
        }
    )
    for event in (next(client.events("c")), next(client.all_events()), client.show("c").events[0]):
        assert (event["type"], event["v"], event["data"]) == ("Added", 1, {"amount": 40})
    assert client.states()[0]["total"] == next(client.replay("c")).state["total"] == 40
    assert client.verify("c") is None
    assert send(client, add("c", 2))["total"] == 42


def test_an_upcaster_that_raises_is_named(client, install):
    install({("Bumped", -1): lambda fields: fields["hundreds"]})
    with pytest.raises(Failed, match="upcaster of Bumped v-1 raised KeyError"):
        client.show("c")
