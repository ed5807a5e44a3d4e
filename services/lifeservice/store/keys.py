"""The log's keys. The scripts in lua/ spell the same names."""

from typing import Literal

PREFIX = "lifectl:"
FORMAT = PREFIX + "format"
MIGRATION = PREFIX + "migration"
NAMES = PREFIX + "names"
RECEIPTS = PREFIX + "receipts"
DUE = PREFIX + "due"
COMMITS = PREFIX + "commits"
FEED = PREFIX + "feed"
POSITION = PREFIX + "position"
DELETED = PREFIX + "deleted"
SUBSCRIPTIONS = PREFIX + "subscriptions"
PROJECTIONS = PREFIX + "projections"
REWRITES = PREFIX + "rewrites"
UNCHECKED = PREFIX + "unchecked"
FORMAT_1_IDS = PREFIX + "ids"

Lane = Literal["main", "urgent"]
LANES: tuple[Lane, ...] = ("urgent", "main")

Part = Literal[
    "head",
    "events",
    "main:commands",
    "main:outcomes",
    "urgent:commands",
    "urgent:outcomes",
    "records",
    "attachment",
    "cache",
    "snapshots",
]


def part(uid: str, name: Part) -> str:
    return f"{PREFIX}entity:{uid}:{name}"


def commands(uid: str, lane: Lane) -> str:
    return part(uid, "main:commands" if lane == "main" else "urgent:commands")


def outcomes(uid: str, lane: Lane) -> str:
    return part(uid, "main:outcomes" if lane == "main" else "urgent:outcomes")


def kind(name: str) -> str:
    return f"{PREFIX}kind:{name}"
