"""A search in words and tables. It is made from plain JSON, so that it loads at once."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from lifecore.text import counted, quote
from lifectl.common.output import Json, table

if TYPE_CHECKING:
    from lifeservice import Snapshot

_LONGEST_SHOWN = 5
_ENDINGS = {
    "cancelled": "The run was cancelled. The search can go on from here.",
    "failed": "The run failed. The search can go on from here.",
}


def render(snapshot: "Snapshot") -> str:
    search, latest = snapshot.state, snapshot.events[-1] if snapshot.events else {}
    lines = [headline(search)]
    match latest:
        case {"type": "Created"}:
            lines.append(f"To begin, run: lifectl search run {search['name']}")
        case {"type": "RunFinished", "data": {"reason": reason}}:
            lines.append(
                _ENDINGS.get(reason, f"To see them, run: lifectl search show {search['name']}")
            )
    return "\n".join(lines)


def headline(search: Json) -> str:
    objects = search["objects"]
    found = f"{counted(sum(objects.values()), 'object')} of {counted(len(objects), 'kind')}"
    facts = [_taken(search), search["rule"], *_source(search), found]
    return f"{search['name']}: {', '.join(facts)}{', running' if search['running'] else ''}"


def report(search: Json, objects: Sequence[Json]) -> str:
    """Return the longest-lived soups and the objects. The rarest come last, where they are seen."""
    parts = []
    if longest := [each for each in search["longest"][:_LONGEST_SHOWN] if each["lifespan"]]:
        lifespans = _aligned([f"~{each['lifespan']:,}" for each in longest], "LIFESPAN")
        seeds = ["LONGEST-LIVED", *(each["seed"] for each in longest)]
        parts.append(table(list(zip(lifespans, seeds, strict=True))))
    if objects:
        columns = (
            _aligned([f"{each['count']:,}" for each in objects], "COUNT"),
            _aligned([_frequency(each["frequency"]) for each in objects], "FREQUENCY"),
            ["SAMPLE", *(each["samples"][0] for each in objects)],
            ["OBJECT", *map(called, objects)],
        )
        parts.append(table(list(zip(*columns, strict=True))))
    ending = [headline(search)]
    if objects and search["patterns"] is None:
        ending.append(f"To watch the last one's soup, run: {_opening(search, objects[-1])}")
    return "\n\n".join([*parts, "\n".join(ending)])


def overview(searches: Sequence[Json]) -> str:
    rows = [
        (
            each["name"],
            _taken(each),
            f"{len(each['objects']):,}",
            each["rule"],
            ", ".join([*(_source(each) or ["patterns"]), *["running"] * each["running"]]),
        )
        for each in searches
    ]
    return table([("NAME", "TAKEN", "KINDS", "RULE", "SOURCE"), *rows])


def called(found: Json) -> str:
    code, name = found["apgcode"], found["common_name"]
    return f"{name} ({code})" if name else str(code)


def _opening(search: Json, found: Json) -> str:
    """Return the command that runs an object's first sample, with the options that it needs."""
    words = ["lifectl", "life", "run", f"soup:{found['samples'][0]}"]
    for option, default in (("rule", "B3/S23"), ("symmetry", "C1")):
        if search[option] != default:
            words += [f"--{option}", search[option]]
    return shlex.join(words)


def _taken(search: Json) -> str:
    if search["patterns"] is None:
        return counted(search["soups"], "soup")
    return f"{search['soups']:,} of {counted(search['patterns'], 'pattern')}"


def _source(search: Json) -> list[str]:
    return [] if search["patterns"] else [search["symmetry"], f"root {quote(search['root'], 200)}"]


def _frequency(share: float) -> str:
    return f"{share:.1%}" if share >= 0.01 else f"1 in {round(1 / share):,}"


def _aligned(figures: Sequence[str], title: str) -> list[str]:
    width = max(map(len, (title, *figures)))
    return [each.rjust(width) for each in (title, *figures)]
