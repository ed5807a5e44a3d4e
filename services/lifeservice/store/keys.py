"""The log's keys. The scripts in lua/ spell the same names."""

from typing import Literal

PREFIX = "lifectl:"
FORMAT = PREFIX + "format"
NAMES = PREFIX + "names"
IDS = PREFIX + "ids"
DUE = PREFIX + "due"
COMMITS = PREFIX + "commits"
UNCHECKED = PREFIX + "unchecked"

Lane = Literal["main", "urgent"]
LANES: tuple[Lane, ...] = ("urgent", "main")

Part = Literal[
    "head",
    "events",
    "main:commands",
    "main:outcomes",
    "urgent:commands",
    "urgent:outcomes",
    "attachment",
    "cache",
]


def part(uid: str, name: Part) -> str:
    return f"{PREFIX}entity:{uid}:{name}"


def commands(uid: str, lane: Lane) -> str:
    return part(uid, "main:commands" if lane == "main" else "urgent:commands")


def outcomes(uid: str, lane: Lane) -> str:
    return part(uid, "main:outcomes" if lane == "main" else "urgent:outcomes")
