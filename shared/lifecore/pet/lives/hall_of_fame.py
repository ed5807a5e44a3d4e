"""The hall of fame: a projection of every life that every pet has had, and the totals of it."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from lifecore.projection import Projection, Record

Json = dict[str, Any]

_PLACES = 5
_NEW_LIFE = {"generation": 1, "age": 0, "species": None, "cause": None, "turn_seconds": 0}


def evolve(pet: Json | None, record: Record) -> Json | None:
    """Return a pet's document, its name and its lives, after a record of the feed."""
    data = record["data"]
    if record["type"] == "Created":
        return {"name": record["name"], "lives": [_new_life(1, data)]}
    if record["type"] == "Forked":  # Its earlier lives are its parent's.
        state = _NEW_LIFE | data["state"]
        life = {key: state[key] for key in _NEW_LIFE}
        is_egg = state["stage"] == "egg"
        return {"name": record["name"], "lives": [life | {"species": None} if is_egg else life]}
    if pet is None or record["type"] == "Deleted":
        return None
    life = pet["lives"][-1]
    match record["type"]:
        case _ if "hunger" in data:
            life["age"] += 1
        case "Hatched":
            life["species"] = "basic"
        case "Evolved":
            life["species"] = data["species"]
        case "Died":
            life["cause"] = data["cause"]
        case "Reborn":
            pet["lives"].append(_new_life(life["generation"] + 1, data))
    return pet


def _new_life(generation: int, data: Json) -> Json:
    return _NEW_LIFE | {"generation": generation, "turn_seconds": data["rules"]["turn_seconds"]}


LIVES = Projection(key=lambda record: record["uid"], evolve=evolve, kinds=["pet"])


def totals(pets: Collection[Json]) -> Json:
    """Return the hall of fame from the projection's documents. An egg has no species yet."""
    lives = [{"name": pet["name"], **life} for pet in pets for life in pet["lives"]]
    lives.sort(key=lambda life: (-life["age"], life["name"], life["generation"]))
    deaths = Counter(life["cause"] for life in lives if life["cause"])
    species = Counter(life["species"] for life in lives if life["species"])
    return {
        "born": len(lives),
        "living": len(lives) - deaths.total(),
        "deaths": dict(deaths.most_common()),
        "species": dict(species.most_common()),
        "oldest": lives[0] if lives else None,
        "longest_lives": lives[:_PLACES],
    }
