import subprocess
import sys
from functools import reduce

import pytest
from pydantic import ValidationError

from lifecore.decider import Refusal
from lifecore.life.cells.geometry import PLANE, Box, Topology
from lifecore.life.credits import Credits
from lifecore.life.cycle import Cycle
from lifecore.world.commands import Cancel, Create, Finish, Step
from lifecore.world.decider import WORLD, decide, evolve
from lifecore.world.events import Created, StepCancelled, StepFinished, StepStarted
from lifecore.world.facts import AttachedPattern, Soup
from lifecore.world.layout import Nodes, Rows


def at(generation, population=5):
    sides = {"width": 8, "height": 6}
    return {"generation": generation, "population": population, "digest": "0" * 14 + "ff", **sides}


SOUP = {
    "rule": "B3/S23",
    "topology": Topology(8, 6, wraps=True),
    "origin": Soup(box=Box(-4, -3, 8, 6), density=0.35),
    "seed": 2**64 - 1,
    **at(0),
}
CREATED = Created(**SOUP)


def given(*events):
    return reduce(evolve, events, evolve(None, CREATED))


def test_a_world_is_created_once():
    assert decide(None, Create(**SOUP), 0) == [CREATED]
    assert isinstance(decide(given(), Create(**SOUP), 0), Refusal)
    assert isinstance(decide(None, Step(), 0), Refusal)


def test_a_step_keeps_the_world_busy_at_its_old_generation_until_it_finishes():
    assert decide(given(), Step(generations=9), 0) == [StepStarted(generations=9)]
    stepping = given(StepStarted(generations=9))
    assert WORLD.busy(stepping)
    assert WORLD.view(stepping) == WORLD.view(given()) | {"running": True}
    assert decide(stepping, Finish(**at(9, 7)), 0) == [StepFinished(**at(9, 7))]
    assert not WORLD.busy(evolve(stepping, StepFinished(**at(9, 7))))


@pytest.mark.parametrize("events", [(), (StepStarted(generations=9),)])
@pytest.mark.parametrize("generation", [-1, 10])
def test_only_a_generation_of_the_running_step_can_be_reported(events, generation):
    assert isinstance(decide(given(*events), Finish(**at(generation)), 0), Refusal)


def test_a_cancel_reaches_its_step_while_running_or_just_before_and_no_other():
    start, end = StepStarted(generations=9), StepFinished(**at(9))
    assert decide(given(), Cancel(step=1), 0) == [StepCancelled(step=1)]
    assert decide(given(start), Cancel(step=1), 0) == [StepCancelled(step=1)]
    assert decide(given(start, StepCancelled(step=1)), Cancel(step=1), 0) == []
    for late in (given(start, end), given(start, end, start)):
        assert isinstance(decide(late, Cancel(step=1), 0), Refusal)


def test_a_period_is_shown_until_the_next_step_ends():
    start = StepStarted(generations=9, until_stable=True)
    found = StepFinished(**at(4), reason="stable", repeat=Cycle(period=4, dx=1, dy=-1))
    assert WORLD.view(given(start, found)) == {
        **at(4),
        **{"rule": "B3/S23", "topology": "torus", "seed": 2**64 - 1, "running": False},
        **{"states": 2, "period": 4, "dx": 1, "dy": -1},
    }
    assert WORLD.view(given(start, found, start, StepFinished(**at(13))))["period"] is None


def test_integers_past_64_bits_survive_the_cached_state():
    world = given(StepStarted(generations=2**1024), StepFinished(**at(2**1024, 2**2000)))
    assert WORLD.states.validate_json(WORLD.states.dump_json(world)) == world


@pytest.mark.parametrize(
    "text", ['{"type":"Step","generations":-1}', '{"type":"Cancel"}', '{"type":"Create"}']
)
def test_a_malformed_command_is_unreadable(text):
    with pytest.raises(ValidationError):
        WORLD.commands.validate_json(text)


SUMMARY = '"generation":0,"population":5,"digest":"00000000000000ff","width":8,"height":6'
NO_CREDITS_JSON = '"about":{"name":"","author":"","notes":[]}'
PATTERN = {"rule": "B36/S", "topology": PLANE, **at(0)}
ON_THE_PLANE = '{"rule":"B36/S","topology":{"width":0,"height":0,"wraps":false},'


@pytest.mark.parametrize(
    ("event", "text"),
    [
        (
            CREATED,
            '{"rule":"B3/S23","topology":{"width":8,"height":6,"wraps":true},"origin":{"type":'
            '"soup","box":{"left":-4,"top":-3,"width":8,"height":6},"density":0.35},"seed":'
            f'18446744073709551615,"reseed":false,{SUMMARY},"type":"Created","v":1,{NO_CREDITS_JSON}}}',
        ),
        (
            Created(
                **PATTERN, origin=AttachedPattern(layout=Rows(box=Box(0, 1, 3, 2), chunk_bytes=16))
            ),
            ON_THE_PLANE + '"origin":{"type":"pattern","layout":{"form":"rows","box":{"left":0,'
            '"top":1,"width":3,"height":2},"chunk_bytes":16}},"seed":null,"reseed":false,'
            f'{SUMMARY},"type":"Created","v":1,{NO_CREDITS_JSON}}}',
        ),
        (
            Created(
                **PATTERN,
                origin=AttachedPattern(layout=Nodes(leaves=2, tiers=(2,))),
                about=Credits(name="n", author="a", notes=("x",)),
            ),
            ON_THE_PLANE + '"origin":{"type":"pattern","layout":{"form":"nodes","leaves":2,'
            f'"tiers":[2],"chunk_bytes":262080}}}},"seed":null,"reseed":false,{SUMMARY},'
            '"type":"Created","v":1,"about":{"name":"n","author":"a","notes":["x"]}}',
        ),
        (
            StepStarted(generations=2**70),
            '{"type":"StepStarted","v":1,"generations":1180591620717411303424,'
            '"until_stable":false}',
        ),
        (StepCancelled(step=3), '{"type":"StepCancelled","v":1,"step":3}'),
        (
            StepFinished(**at(0), reason="stable", repeat=Cycle(period=2)),
            f'{{{SUMMARY},"type":"StepFinished","v":1,"reason":"stable",'
            '"repeat":{"period":2,"dx":0,"dy":0}}',
        ),
    ],
)
def test_the_stored_form_of_events_never_changes(event, text):
    assert event.model_dump_json() == text
    assert WORLD.events.validate_json(text) == event


def test_deciding_and_watching_over_steps_load_neither_numpy_nor_numba():
    code = (
        "import sys; from lifeservice.runtime.registry import simulation_for as get; get('world');"
        "sys.exit('numpy' in sys.modules or 'numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
