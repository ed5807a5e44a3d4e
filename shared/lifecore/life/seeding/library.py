"""Well-known patterns, by name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lifecore.life.credits import Credits
from lifecore.life.formats import apgcode
from lifecore.life.formats.pattern import Pattern
from lifecore.life.formats.read import read_pattern
from lifecore.life.limits import Limits
from lifecore.life.seeding.classics import CLASSICS


@dataclass(frozen=True)
class BuiltIn:
    kind: str
    """Its class, as `identify` gives it."""
    name: str
    description: str
    rle: str
    rule: str = ""
    """Only if it is not meant for Life."""

    def pattern(self) -> Pattern:
        text = f"#r {self.rule}\n{self.rle}"
        about = Credits(self.name, notes=(self.description,))
        return replace(read_pattern(text.encode(), Limits()), about=about)


def _built_in() -> Iterator[BuiltIn]:
    for section in CLASSICS.strip().split("\n\n"):
        heading, *lines = section.split("\n")
        yield from (BuiltIn(heading.strip("[]"), *line.split(" | ")) for line in lines)


BUILT_IN = tuple(_built_in())


def search(text: str) -> list[BuiltIn]:
    """Return the patterns that have all of these words in their name, class or description.

    p30 stands for period 30.
    """
    words = text.lower().replace("'", "").replace("-", " ").split()

    def has(each: BuiltIn, word: str) -> bool:
        about = f"{each.name} {each.kind} {each.description}".lower().replace("-", " ")
        if figure := re.fullmatch(r"p(\d+)", word):
            return bool(re.search(rf"\b(p|period |glider every ){figure[1]}\b", about))
        # A figure must match whole: period 3 is not period 30.
        if word[-1].isdigit():
            return word in (part.rstrip(".,:") for part in about.split())
        return word.removesuffix("s") in about

    return [each for each in BUILT_IN if all(has(each, word) for word in words)]


def find_pattern(name: str, limits: Limits) -> Pattern | None:
    """Return the built-in pattern or the apgcode of that name, or None: then it may be a file."""
    for built_in in BUILT_IN:
        if built_in.name == name.lower():
            return built_in.pattern()
    code = apgcode.CODE.fullmatch(name)
    return apgcode.read_apgcode(code, limits) if code else None
