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

# Eyes, mouth, and what floats beside the head.
_EXPRESSIONS: dict[Mood, tuple[str, str, str]] = {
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
    eye, mouth, thought = _EXPRESSIONS[mood]
    top, *rest = _lines(_BODIES[species].replace("E", eye).replace("M", mouth))
    return [f"{top.rstrip():15} {thought}".ljust(WIDTH), *rest]


def egg(*, wiggling: bool, cracked: bool) -> list[str]:
    return _lines(_CRACKED_EGG if cracked else _WIGGLING_EGG if wiggling else _EGG)


def grave(age: int, *, flowers: bool) -> list[str]:
    carved = f"{age:^7}" if age < 10**7 else "ancient"
    return _lines(_GRAVE.replace("AGE", carved).replace("F", "@" if flowers else " "))


def _lines(picture: str) -> list[str]:
    return [line.ljust(WIDTH) for line in picture.strip("\n").split("\n")]
