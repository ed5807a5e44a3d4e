"""A search's objects, as they are listed."""

from collections.abc import Mapping
from typing import Any

from lifecore.life.analysis.names import common_name
from lifecore.life.rules.text import parse_rule


def listed(search: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return a line for each object in a search's JSON. A frequency is its share of all objects."""
    rule, total = parse_rule(search["rule"])[0], sum(search["objects"].values())
    return [
        {
            "apgcode": code,
            "common_name": common_name(code, rule),
            "count": count,
            "frequency": count / total,
            "samples": search["samples"][code],
        }
        for code, count in search["objects"].items()
    ]
