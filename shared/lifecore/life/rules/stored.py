"""A rule as a world keeps it: its text and, for a tree, the whole table. This never changes.

A table is Base64 of zlib of a JSON line, with the states, each level's number of nodes and the
colours, and then the levels from the root down as little-endian 32-bit numbers.
"""

import json
import zlib
from base64 import b64decode, b64encode
from functools import lru_cache

from lifecore.errors import BadInput
from lifecore.life.rules.range_rule import RangeRule
from lifecore.life.rules.rule import MooreRule, Rule
from lifecore.life.rules.text import parse_rule

LONGEST_TABLE = 1 << 20


def table_of(rule: Rule) -> str | None:
    """Return what `stored_rule` needs besides the rule's text, if anything."""
    if isinstance(rule, MooreRule | RangeRule):
        return None
    from lifecore.life.rules.tree_rule import as_tree

    levels = as_tree(rule).levels
    head = {"states": rule.states, "nodes": list(map(len, levels)), "colours": rule.colours}
    body = b"".join(level.astype("<i4").tobytes() for level in levels)
    table = b64encode(zlib.compress(json.dumps(head).encode() + b"\n" + body)).decode()
    if len(table) > LONGEST_TABLE:
        raise BadInput(
            f"The table of {rule} is too large to store: it packs into {len(table):,} bytes, and "
            f"the limit is {LONGEST_TABLE:,}. It can still run in: lifectl life run"
        )
    return table


@lru_cache(maxsize=16)
def stored_rule(text: str, table: str | None = None) -> Rule:
    if table is None:
        return parse_rule(text)[0]
    import numpy as np

    from lifecore.life.rules.tree_rule import TreeRule

    line, _, body = zlib.decompress(b64decode(table)).partition(b"\n")
    head = json.loads(line)
    rows = np.frombuffer(body, "<i4").reshape(-1, head["states"])
    levels = np.split(rows, np.cumsum(head["nodes"][:-1]))
    return TreeRule(text, tuple(levels), tuple(each and tuple(each) for each in head["colours"]))
