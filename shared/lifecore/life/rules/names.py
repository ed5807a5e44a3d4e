"""The common names of well-known rules."""

import re
from typing import NamedTuple


class NamedRule(NamedTuple):
    name: str
    text: str
    description: str
    aliases: tuple[str, ...] = ()


_CONWAY = ("Conway", "Conway's Life", "Conway Life", "Game of Life", "Conway's Game of Life")

RESERVED = (
    NamedRule("Life", "B3/S23", "Conway's Game of Life.", _CONWAY),
    NamedRule("HighLife", "B36/S23", "Close to Life, with a small replicator."),
    NamedRule("Seeds", "B2/S", "No cell survives, yet most patterns explode."),
    NamedRule("Day & Night", "B3678/S34678", "Live and dead cells act alike.", ("Day and Night",)),
    NamedRule("Diamoeba", "B35678/S5678", "Diamonds with restless edges."),
    NamedRule("LongLife", "B345/S5", "Oscillators of very long periods."),
    NamedRule("Morley", "B368/S245", "Slow spaceships and puffers.", ("Move",)),
    NamedRule("Replicator", "B1357/S1357", "Every pattern copies itself."),
)
"""These names mean the same even where the user has a table of that name."""

NAMED = (
    *RESERVED,
    NamedRule("2x2", "B36/S125", "Patterns of 2x2 blocks stay made of them."),
    NamedRule("34 Life", "B34/S34", "Many small oscillators; large soups explode."),
    NamedRule("Amoeba", "B357/S1358", "Shapeless regions that seethe."),
    NamedRule("Anneal", "B4678/S35678", "A twisted majority vote that smooths borders."),
    NamedRule("Assimilation", "B345/S4567", "Diamonds with frozen insides."),
    NamedRule("Coagulations", "B378/S235678", "Grows and leaves clots behind."),
    NamedRule("Coral", "B3/S45678", "Grows slowly, in branches."),
    NamedRule("DryLife", "B37/S23", "Close to Life, but large soups explode."),
    NamedRule("EightLife", "B3/S238", "Close to Life."),
    NamedRule("Flock", "B3/S12", "Settles quickly into dominoes."),
    NamedRule("Fredkin", "B1357/S02468", "Every pattern copies itself, by parity."),
    NamedRule("Gnarl", "B1/S1", "One cell grows into a fractal."),
    NamedRule("HoneyLife", "B38/S238", "Close to Life."),
    NamedRule("Life without Death", "B3/S012345678", "No cell ever dies.", ("Flakes",)),
    NamedRule("Maze", "B3/S12345", "Grows into a maze."),
    NamedRule("Mazectric", "B3/S1234", "A maze with longer corridors."),
    NamedRule("Pedestrian Life", "B38/S23", "Close to Life, with natural oblique spaceships."),
    NamedRule("Serviettes", "B234/S", "Lace-like growth.", ("Persian Rug",)),
    NamedRule("Stains", "B3678/S235678", "Settles into blots."),
    NamedRule("Vote", "B5678/S45678", "Each cell follows the majority of its block."),
    NamedRule("Walled Cities", "B45678/S2345", "Busy regions inside still walls."),
    NamedRule("AntiLife", "B0123478/S01234678", "Life with live and dead swapped."),
    NamedRule("tlife", "B3/S2-i34q", "Close to Life, with a T-shaped spaceship."),
    NamedRule("Just Friends", "B2-a/S12", "Born to two neighbours that do not touch."),
    NamedRule("Snowflakes", "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e", "Rich in engineered patterns."),
    NamedRule("Brian's Brain", "/2/3", "Cells fire, rest, and make spaceships everywhere."),
    NamedRule("Star Wars", "345/2/4", "Spaceships among fixed structures."),
    NamedRule("Bloomerang", "234/34678/24", "Kaleidoscopic waves."),
    NamedRule("Fireworks", "2/13/21", "Bursts with long trails."),
    NamedRule("Frogs", "12/34/3", "Small hopping spaceships."),
    NamedRule("Lava", "12345/45678/8", "Flowing fronts."),
    NamedRule("Spirals", "2/234/5", "Spiral waves."),
    NamedRule("Sticks", "3456/2/6", "Spaceships that build walls."),
    NamedRule("Transers", "345/26/5", "Slow puffers and spaceships."),
    NamedRule("Bosco", "R5,C0,M1,S34..58,B34..45,NM", "Hollow bugs.", ("Bosco's Rule", "Bugs")),
    NamedRule("Globe", "R8,C0,M0,S163..223,B74..252,NM", "Round, pulsing growth."),
    NamedRule("Majority", "R4,C0,M1,S41..81,B41..81,NM", "A majority vote over 9x9 cells."),
    NamedRule("Waffle", "R7,C0,M1,S100..200,B75..170,NM", "Grows into a lattice."),
    NamedRule("WireWorld", "WireWorld", "Electrons run along wires, for logic circuits."),
)


def find_named(text: str) -> NamedRule | None:
    """Return the rule of that name, ignoring case, spaces and punctuation."""
    key = _key(text)
    return next((each for each in NAMED if key in map(_key, (each.name, *each.aliases))), None)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
