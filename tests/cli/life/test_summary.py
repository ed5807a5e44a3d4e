import pytest

from lifectl.life.summary import render, stability, table
from lifeservice.runtime.snapshot import Snapshot

WORLD = {
    **{"name": "g", "generation": 1200, "population": 5, "rule": "B3/S23", "topology": "torus"},
    **{"width": 4096, "height": 64, "seed": 7, "period": None, "running": False},
    **{"dx": None, "dy": None},
}
SEEKING = {"type": "StepStarted", "data": {"generations": 1000, "until_stable": True}}


def finished(reason):
    return {"type": "StepFinished", "data": {"reason": reason}}


@pytest.mark.parametrize(
    ("events", "remarks"),
    [
        ([], []),
        ([{"type": "Created", "data": {}}], ["Its seed is 7."]),
        ([SEEKING], ["Stepping at most 1,000 more."]),
        ([finished("done")], []),
        ([SEEKING, finished("done")], []),
        ([finished("cancelled")], ["The step was cancelled. The world can go on from here."]),
    ],
)
def test_a_world_is_a_headline_and_what_just_happened(events, remarks):
    headline = "g: generation 1,200, population 5, B3/S23, 4096x64 torus"
    assert render(Snapshot(WORLD, events)).splitlines() == [headline, *remarks]


@pytest.mark.parametrize(
    ("period", "dx", "dy", "speed"),
    [
        (4, -1, 1, "c/4 diagonal"),
        (4, 0, -2, "c/2 orthogonal"),
        (7, 2, 0, "2c/7 orthogonal"),
        (1, 1, 0, "c orthogonal"),
        (6, -1, 2, "(2,1)c/6 oblique"),
    ],
)
def test_a_spaceships_speed_is_in_lowest_terms(period, dx, dy, speed):
    text = stability({"population": 5, "period": period, "dx": dx, "dy": dy})
    assert text == f"It is a spaceship of period {period}, moving at {speed}."


def test_the_list_lines_up_and_marks_running_steps():
    other = WORLD | {"name": "ocean", "generation": 10**20, "topology": "plane", "running": True}
    assert table([WORLD, other]).splitlines() == [
        "NAME   GENERATION  POPULATION  RULE    SPACE",
        "g           1,200           5  B3/S23  4096x64 torus",
        "ocean     1.00e20           5  B3/S23  4096x64 on the plane, stepping",
    ]
