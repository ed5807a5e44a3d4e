"""A world's public commands, as they are encoded for a batch."""

import json

import pytest

from lifecore.errors import BadInput
from lifeservice.runtime.commands import Context
from lifeservice.simulations.worlds.commands import new, step


def context(id="a"):
    return Context("w", id, in_batch=True, connect=None, notify=print, read_file=None)


def test_a_seed_follows_from_the_id():
    seeds = [json.loads(new(context(id)).text)["seed"] for id in "aab"]
    assert seeds[0] == seeds[1] != seeds[2]


def test_a_step_travels_alone():
    encoded = step(context(), "2^10")
    assert encoded.alone and json.loads(encoded.text)["generations"] == 1024


def test_cells_are_staged_only_when_asked(client):
    encoded = new(context(), "glider")
    assert not client.stores.log.redis.keys()
    uid = encoded.stage(client.stores.log).uid
    assert client.stores.log.redis.ttl(f"lifectl:entity:{uid}:attachment") > 0


@pytest.mark.parametrize("generations", [-1, 1.5, "many", 2**1025])
def test_a_bad_number_of_generations_is_refused(generations):
    with pytest.raises(BadInput, match="whole number"):
        step(context(), generations)


def test_a_path_is_read_as_a_pattern_file_within_the_limit(tmp_path, monkeypatch):
    path = tmp_path / "a.rle"
    path.write_text("x = 3, y = 3\nb2o$2o$bo!")
    assert json.loads(new(context(), path).text)["population"] == 5
    for unreadable in (tmp_path / "missing.rle", tmp_path, tmp_path / "\0"):
        with pytest.raises(BadInput, match="cannot be read"):
            new(context(), unreadable)
    monkeypatch.setenv("LIFECTL_MAX_FILE_BYTES", "10")
    with pytest.raises(BadInput, match="LIFECTL_MAX_FILE_BYTES"):
        new(context(), path)
