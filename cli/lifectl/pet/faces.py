"""Pictures of pets, in ASCII so that every terminal can show them."""

from typing import Literal

Mood = Literal[
    "content", "happy", "eating", "hungry", "dirty", "bored", "tired", "desperate", "asleep"
]

WIDTH = 20

# A body has E for each eye and M for the mouth.
_BODIES = {
    "basic": r"""
     .-----.
    /  E E  \
   (    M    )
    \_______/
      "   "
""",
    "fairy": r"""
  *    _._    .
  (\  /E E\  /)
   \\(  M  )//
   (/ \___/ \)
  .    ' '    *
""",
    "ghoul": r"""
      .---.
     / E E \
   \|   M   |/
    |       |
    '^'^'^'^'
""",
    "dragon": r"""
     )\___/(
  /\ ( E E ) /\
 /  \ \.M./ /  \
 \/\/ /===\ \/\/
     (_,-,_)~~>
""",
    "dave": r"""
      ,,,,,
     | E E |
    (|  L  |)
     \  M  /
   .-'\_Y_/'-.
""",
}

# The same in mid-movement: a step, a wing beat, a wave.
_MOVED_BODIES = {
    "basic": r"""
     .-----.
  \ /  E E  \ /
   (    M    )
    \_______/
       " "
""",
    "fairy": r"""
  .    _._    *
      /E E\
  ===(  M  )===
   \) \___/ (/
  *    ' '    .
""",
    "ghoul": r"""
      .---.
     / E E \
    |   M   |
   /|       |\
    ^'^'^'^'^
""",
    "dragon": r"""
     )\___/(
     ( E E )
  __  \.M./  __
 /\/\ /===\ /\/\
     (_,-,_)~^>
""",
    "dave": r"""
      ,,,,,
     | E E |
    (|  L  |) o
     \  M  / /
   .-'\_Y_/'
""",
}

# Eyes, mouth, and what floats beside the head.
EXPRESSIONS: dict[Mood, tuple[str, str, str]] = {
    "content": ("o", "u", ""),
    "happy": ("^", "v", "<3"),
    "eating": ("^", "O", "nom"),
    "hungry": ("O", "o", "..."),
    "dirty": ("@", "~", "~~~"),
    "bored": ("-", "_", "meh"),
    "tired": ("=", "o", "z"),
    "desperate": ("T", "n", "!!!"),
    "asleep": ("-", ".", "zZZ"),
}

_EGG = r"""
       .-.
      /  .\
     / o   \
     |   O |
      \___/
"""
_WIGGLING_EGG = r"""
       .-.
   (  /  .\  )
  (  / o   \  )
   ( |   O | )
      \___/
"""
_CRACKED_EGG = r"""
       .-.
   '  /  .\  '
  -  /\/\/\\  -
     |   O |
      \___/
"""
_GRAVE = r"""
     .-----.
    / R.I.P \
    |       |
  F |AGE| F
 \|/|_______|\|/
"""


def creature(species: str, mood: Mood) -> list[str]:
    eye, mouth, thought = EXPRESSIONS[mood]
    return with_prop(body(species, eye, mouth), thought, row=0)


def body(species: str, eye: str, mouth: str, *, moved: bool = False) -> list[str]:
    drawing = (_MOVED_BODIES if moved else _BODIES)[species]
    return _lines(drawing.replace("E", eye).replace("M", mouth))


def with_prop(lines: list[str], prop: str, row: int) -> list[str]:
    """Return a picture with something small beside one of its rows."""
    beside = f"{lines[row].rstrip():15} {prop}"
    return [f"{line:{WIDTH}.{WIDTH}}" for line in (*lines[:row], beside, *lines[row + 1 :])]


def egg(*, wiggling: bool, cracked: bool) -> list[str]:
    return _lines(_CRACKED_EGG if cracked else _WIGGLING_EGG if wiggling else _EGG)


def grave(age: str, *, flowers: bool) -> list[str]:
    carved = f"{age:^7}" if len(age) <= 7 else "ancient"
    return _lines(_GRAVE.replace("AGE", carved).replace("F", "@" if flowers else " "))


def _lines(picture: str) -> list[str]:
    return [line.ljust(WIDTH) for line in picture.strip("\n").split("\n")]
