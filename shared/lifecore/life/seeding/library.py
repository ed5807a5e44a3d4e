"""Well-known patterns, by name."""

from dataclasses import dataclass, replace

from lifecore.life.credits import Credits
from lifecore.life.formats import apgcode
from lifecore.life.formats.pattern import Pattern
from lifecore.life.formats.read import read_pattern
from lifecore.life.limits import Limits


@dataclass(frozen=True)
class BuiltIn:
    name: str
    description: str
    rle: str
    rule: str = ""
    """Only if it is not meant for Life."""

    def pattern(self) -> Pattern:
        text = f"#r {self.rule}\n{self.rle}"
        about = Credits(self.name, notes=(self.description,))
        return replace(read_pattern(text.encode(), Limits()), about=about)


BUILT_IN = (
    BuiltIn("block", "The commonest still life.", "2o$2o!"),
    BuiltIn("beehive", "A still life of six cells.", "b2o$o2bo$b2o!"),
    BuiltIn("eater", "A still life that swallows gliders.", "2o$obo$2bo$2b2o!"),
    BuiltIn("blinker", "The smallest oscillator, of period 2.", "3o!"),
    BuiltIn("toad", "An oscillator of period 2.", "b3o$3o!"),
    BuiltIn("beacon", "Two blocks that blink with period 2.", "2o$2o$2b2o$2b2o!"),
    BuiltIn(
        "pulsar",
        "A large, symmetric oscillator of period 3.",
        "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$"
        "2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o!",
    ),
    BuiltIn("pentadecathlon", "An oscillator of period 15.", "2bo4bo$2ob4ob2o$2bo4bo!"),
    BuiltIn("glider", "The smallest spaceship: diagonal, at c/4.", "bo$2bo$3o!"),
    BuiltIn("lwss", "The lightweight spaceship, at c/2.", "bo2bo$o$o3bo$4o!"),
    BuiltIn("mwss", "The middleweight spaceship, at c/2.", "3bo$bo3bo$o$o4bo$5o!"),
    BuiltIn("hwss", "The heavyweight spaceship, at c/2.", "3b2o$bo4bo$o$o5bo$6o!"),
    BuiltIn(
        "copperhead",
        "A slow spaceship, at c/10.",
        "b2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o!",
    ),
    BuiltIn("r-pentomino", "Five cells that take 1,103 generations to settle.", "b2o$2o$bo!"),
    BuiltIn("diehard", "Seven cells that vanish after 130 generations.", "6bo$2o$bo3b3o!"),
    BuiltIn("acorn", "Seven cells that take 5,206 generations to settle.", "bo$3bo$2o2b3o!"),
    BuiltIn("rabbits", "Nine cells that take 17,331 generations to settle.", "o3b3o$3o2bo$bo!"),
    BuiltIn(
        "gosper-gun",
        "The first gun found: a glider every 30 generations.",
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$"
        "10bo5bo7bo$11bo3bo$12b2o!",
    ),
    BuiltIn(
        "simkin-gun",
        "A gun that fires a glider every 120 generations.",
        "2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo4$"
        "20b2o$20bo$21b3o$23bo!",
    ),
    BuiltIn(
        "switch-engine",
        "Ten cells that grow for ever, leaving a trail of blocks.",
        "6bo$4bob2o$4bobo$4bo$2bo$obo!",
    ),
    BuiltIn(
        "replicator",
        "Copies itself every 12 generations, in HighLife.",
        "2b3o$bo2bo$o3bo$o2bo$3o!",
        "B36/S23",
    ),
)


def find_pattern(name: str, limits: Limits) -> Pattern | None:
    """Return the built-in pattern or the apgcode of that name, or None: then it may be a file."""
    for built_in in BUILT_IN:
        if built_in.name == name.lower():
            return built_in.pattern()
    code = apgcode.CODE.fullmatch(name)
    return apgcode.read_apgcode(code, limits) if code else None
