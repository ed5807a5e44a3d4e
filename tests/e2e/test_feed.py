"""`lifectl events`: reading, following and subscribing."""

import json
import signal

from tests.support.pets import immortal
from tests.support.processes import eventually

FIELDS = "position name uid kind version type v time data command_id metadata"


def next_record(process):
    return json.loads(process.stdout.readline())


def test_the_feed_has_every_entity_in_commit_order_and_can_be_filtered(lifectl, client):
    start = client.position()

    def feed(*filters):
        records = lifectl.lines("events", "--after", start, *filters)
        return [(each["name"], each["type"], each["version"]) for each in records]

    client.new_world("w", "glider", id="first", metadata={"by": "ann"})
    immortal(client, "rex")
    client.fork("rex", "twin")
    client.rename("twin", "max")
    first, pet, fork, _ = lifectl.lines("events", "--after", start)
    assert list(first) == FIELDS.split()
    assert (first["command_id"], first["metadata"]) == ("first", {"by": "ann"})
    assert (fork["data"]["parent"], fork["data"]["at"]) == (pet["uid"], 1)
    assert feed("--name", "max") == [("max", "Forked", None), ("max", "Renamed", None)]
    assert feed("--kind", "pet", "--type", "Created") == [("rex", "Created", 1)]
    assert feed("--until", "1h") == []
    client.delete("max")
    assert feed() == [("w", "Created", 1), ("rex", "Created", 1), (None, "Deleted", None)]


def test_a_follower_gets_each_new_event_and_ends_quietly_at_ctrl_c(lifectl, client):
    immortal(client, "rex")
    with lifectl.background("events", "--follow", "--name", "rex", "--json") as follower:
        assert next_record(follower)["version"] == 1
        client.act("feed", "rex", id="meal")
        assert next_record(follower)["command_id"] == "meal"
        follower.send_signal(signal.SIGINT)
        assert (follower.wait(), follower.stderr.read()) == (0, "")


def test_a_standby_takes_a_subscription_over_from_a_reader_that_is_killed(lifectl, client):
    immortal(client, "rex")
    words = "events", "--follow", "--subscription", "standby", "--name", "rex", "--json"
    with lifectl.background(*words) as active:
        taken = next_record(active)["position"]
        eventually(lambda: client.status()["subscriptions"].get("standby") == taken)
        with lifectl.background(*words) as standby:
            assert "Waiting to take over" in standby.stderr.readline()
            active.kill()
            active.wait()
            client.act("feed", "rex")
            missed = list(client.all_events(taken))
            assert missed
            assert [next_record(standby) for _ in missed] == missed


def test_a_backup_keeps_positions_and_subscriptions_only_in_an_empty_store(
    own_lifectl, lifectl, client, tmp_path
):
    immortal(client, "rex")
    mine = "events", "--subscription", "mine", "--name", "rex"
    assert len(lifectl.lines(*mine)) == 1
    taken = client.position()
    client.act("feed", "rex")
    lifectl("backup", file := tmp_path / "backup")

    own_lifectl("restore", file)
    assert own_lifectl.lines(*mine) == list(client.all_events(taken))
    assert own_lifectl.lines(*mine) == []

    client.delete("rex")
    end = client.position()
    assert "subscriptions were left out: mine" in lifectl("restore", file).stderr
    assert next(client.all_events(name="rex"))["position"] > end
