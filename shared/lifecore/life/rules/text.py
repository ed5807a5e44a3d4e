"""Rules and topologies as Golly and LifeWiki spell them."""

import re
from dataclasses import dataclass

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import PLANE, Topology
from lifecore.life.rules.rule import Rule, life_like
from lifecore.text import quote

_NAMES = {
    **dict.fromkeys(
        ["life", "conway", "conwayslife", "conwaylife", "gameoflife", "conwaysgameoflife"], "B3/S23"
    ),
    "lifehistory": "B3/S23",
    "highlife": "B36/S23",
    "seeds": "B2/S",
    "daynight": "B3678/S34678",
    "dayandnight": "B3678/S34678",
    "diamoeba": "B35678/S5678",
    "longlife": "B345/S5",
    "morley": "B368/S245",
    "replicator": "B1357/S1357",
}
_SPELLINGS = (
    r"b(?P<b>[0-8]*+) ?[/_]? ?(?:s(?P<s>[0-8]*+))?",
    r"s(?P<s>[0-8]*+) ?[/_]? ?(?:b(?P<b>[0-8]*+))?",
    r"/ ?b(?P<b>[0-8]*+)(?P<s>)",
    r"/ ?s(?P<s>[0-8]*+)(?P<b>)",
    r"(?P<s>[0-8]*+) ?/ ?(?P<b>[0-8]*+)",
)
_COUNTS = r"(?:[0-8]-?[aceijknqrtwyz]*)*"
_OTHER_FAMILIES = (
    (r"r\d+,.*|\d+(,\d+){4}|r\d+b\d+t\d+s\d+t\d+", "a Larger than Life rule"),
    (r"map.{20,}", "a non-totalistic rule"),
    (
        rf"[bs]?{_COUNTS}/[bs]?{_COUNTS}/[cg]?\d+[hv]?|g\d+/?b.*|b\d*/?s\d*[cg]\d{{2,}}",
        "a Generations rule",
    ),
    (rf"(?=.*\d)[bs]?{_COUNTS}[/_]?[bs]?[\d\-omp]*h|b[\d\-omp]*[/_]?s[\d\-omp]*h", "hexagonal"),
    (r"(?=.*\d)[bs]?\d*[/_]?[bs]?\d*v", "a von Neumann rule"),
    (
        rf"(?=.*\d-?[aceijknqrtwyz])[bs]?{_COUNTS}[/_]?[bs]?{_COUNTS}",
        "a non-totalistic rule",
    ),
)
_OTHER_SURFACES = {"k": "a Klein bottle", "c": "a cross-surface", "s": "a sphere"}
_LONGEST_RULE = 200
_RULE_FIX = "Use a two-state Life-like rule, such as B3/S23, B36/S23 or HighLife."
_SUFFIX_FIX = "Use :P20,10 for dead edges or :T20,10 for a torus."


@dataclass(frozen=True)
class Unsupported:
    """A rule or a surface that cannot be run."""

    message: str
    line: int | None = None


def parse_rule(text: str) -> tuple[Rule, Topology | None]:
    """Read a rule and its suffix, if it has one, or refuse them."""
    rule, suffix = read_rule(text)
    if isinstance(rule, Unsupported):
        raise BadInput(rule.message)
    if isinstance(suffix, Unsupported):
        raise BadInput(suffix.message)
    return rule, suffix


def read_rule(text: str) -> tuple[Rule | Unsupported, Topology | Unsupported | None]:
    """Read a rule and its suffix, giving `Unsupported` for either one that cannot be run."""
    plain = " ".join(text.lower().split())
    rule, colon, suffix = plain.partition(":")
    shown = quote(text.strip())
    return _rule(rule.strip(), shown), _suffix(suffix.replace(" ", ""), shown) if colon else None


def format_rule(rule: Rule, topology: Topology = PLANE) -> str:
    """Return the canonical text, such as B36/S23 or B3/S23:T20,10."""
    if topology.name == "plane":
        return str(rule)
    return f"{rule}:{'T' if topology.wraps else 'P'}{topology.width},{topology.height}"


def is_life_history(text: str) -> bool:
    return _as_name(text.partition(":")[0]) == "lifehistory"


def _as_name(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _rule(plain: str, shown: str) -> Rule | Unsupported:
    plain = _NAMES.get(_as_name(plain), plain).lower()
    for spelling in _SPELLINGS:
        if match := re.fullmatch(spelling, plain):
            birth, survival = (frozenset(map(int, match[side] or "")) for side in "bs")
            return life_like(birth, survival)
    for spelling, family in _OTHER_FAMILIES:
        if re.fullmatch(spelling, plain.replace(" ", "")[:_LONGEST_RULE]):
            return Unsupported(f"The rule {shown} is {family}, which is not supported. {_RULE_FIX}")
    return Unsupported(f"{shown} is an unknown rule. {_RULE_FIX}")


def _suffix(plain: str, shown: str) -> Topology | Unsupported:
    if match := re.fullmatch(r"([pt])([0-9]{1,400})(?:,([0-9]{1,400}))?", plain):
        width, height = int(match[2]), int(match[3] or match[2])
        return Topology(width, height, match[1] == "t") if width or height else PLANE
    if re.match(r"[kcs]\d", plain):
        surface = _OTHER_SURFACES[plain[0]]
    elif re.match(r"t.*\d[+-]\d", plain):
        surface = "a torus with a shift"
    else:
        return Unsupported(f"{shown} is an unknown rule: its suffix cannot be read. {_SUFFIX_FIX}")
    return Unsupported(f"The rule {shown} is on {surface}, which is not supported. {_SUFFIX_FIX}")
