"""The frames of a pet in the game: what it has just done, and then how it idles."""

from typing import NamedTuple

from lifectl.common.output import Json
from lifectl.pet import faces, times
from lifectl.pet.pretty import mood_of
from lifeservice import Snapshot

FRAME_SECONDS = 0.4


class Pose(NamedTuple):
    """One frame. `prop` is drawn beside the pet at `row`, and {food} and {toy} are its own."""

    moved: bool = False
    shift: int = 0
    eye: str = ""
    mouth: str = ""
    prop: str = ""
    row: int = 0


_REST, _MOVED = Pose(), Pose(moved=True)
_IDLE = (
    *(_REST, _REST, _MOVED, _REST, Pose(eye="-"), _REST, Pose(True, 1), Pose(False, 1)),
    *(_REST, _MOVED, Pose(False, -1), Pose(True, -1)),
)
_ASLEEP = tuple(Pose(prop=z, row=row) for z, row in (("z", 2), (" z", 1), ("  Z", 0), (" ", 0)))
_ACTIONS = {
    "Fed": (
        Pose(False, 0, "O", "o", "{food}", 3),
        Pose(True, 1, "^", "O", "{food}", 2),
        Pose(False, 1, "^", "-", "{bite}", 2),
        Pose(True, 1, "^", "O", ".", 3),
        Pose(False, 0, "^", "-", "nom"),
    ),
    "Played": (
        Pose(False, -1, "O", "o", "  {toy}", 4),
        Pose(True, 0, "^", "v", "{toy}", 2),
        Pose(False, 1, "^", "O", " {toy}", 0),
        Pose(True, 0, "^", "v", "  {toy}", 2),
        Pose(False, 0, "^", "v", "<3"),
    ),
    "Cleaned": (
        Pose(False, 0, "-", "o", "o.", 4),
        Pose(True, 0, "^", "v", ".oO", 2),
        Pose(False, 0, "-", "o", "O o", 1),
        Pose(True, 0, "^", "v", " * "),
    ),
    "Hatched": (Pose(True, 0, "O", "o", "!"), Pose(False, 0, "^", "v", "<3")) * 2,
    "Evolved": (Pose(True, 0, "*", "o", "* *"), Pose(False, 0, "^", "v", " * ", 1)) * 3,
}
_FOOD = {"basic": "\\_/", "fairy": "(*)", "ghoul": "8=8", "dragon": "(}=", "dave": "[=]"}
_TOYS = {"basic": "o", "fairy": "+", "ghoul": "oo", "dragon": "()", "dave": "->"}
_MESS_PLACES = (1, 14, 5, 17, 10)


def picture(snapshot: Snapshot, frame: int) -> list[str]:
    """Return the pet and its floor, so many frames after its latest event."""
    pet = snapshot.state
    latest = snapshot.events[-1]["type"] if snapshot.events else ""
    if pet["stage"] == "dead":
        return faces.grave(times.carved_age(pet), flowers=pet["cause"] == "old_age")
    if pet["stage"] == "egg":
        is_wiggling = frame % 2 == 0 and (frame % 8 == 6 or (latest == "Warmed" and frame < 4))
        is_cracked = 0 < pet["age"] == pet["hatch_age"] - 1
        return [
            *faces.egg(wiggling=is_wiggling, cracked=is_cracked and not is_wiggling),
            _floor(pet),
        ]
    action = _ACTIONS.get(latest, ())
    loop = _ASLEEP if pet["asleep"] else (_REST,) if pet["paused"] else _IDLE
    pose = action[frame] if frame < len(action) else loop[(frame - len(action)) % len(loop)]
    return [*_posed(pet, pose), _floor(pet)]


def _posed(pet: Json, pose: Pose) -> list[str]:
    eye, mouth, thought = faces.EXPRESSIONS[mood_of(pet)]
    food = _FOOD[pet["species"]]
    prop = pose.prop.format(food=food, bite=f" {food[1:]}", toy=_TOYS[pet["species"]])
    body = faces.body(pet["species"], pose.eye or eye, pose.mouth or mouth, moved=pose.moved)
    shifted = [(" " + line)[1 - pose.shift :] if pose.shift else line for line in body]
    return faces.with_prop(shifted, prop or thought, pose.row)


def _floor(pet: Json) -> str:
    """Return the ground, where mess gathers as waste rises."""
    floor = ["."] * (faces.WIDTH - 1) + [" "]
    for place in _MESS_PLACES[: pet["waste"] * (len(_MESS_PLACES) + 1) // (pet["max_need"] + 1)]:
        floor[place : place + 2] = "~@"
    return "".join(floor)
