"""A projection: what each piggy bank holds, and how much was paid into it."""

from typing import Any

from lifeservice import Projection

Json = dict[str, Any]


def evolve(document: Json | None, record: Json) -> Json | None:
    document = document or {"name": record["name"], "balance": 0, "paid_in": 0}
    match record["type"], record["data"]:
        case "Deposited", {"amount": amount}:
            document["balance"] += amount
            document["paid_in"] += amount
        case "Withdrawn", {"amount": amount}:
            document["balance"] -= amount
        case "Forked", {"state": state}:
            document["balance"] = state["balance"]
        case "Renamed", {"to": name}:
            document["name"] = name
        case "Deleted", _:
            return None
    return document


SAVINGS = Projection(key=lambda record: record["uid"], evolve=evolve, kinds=["piggybank"])
