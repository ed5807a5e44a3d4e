"""A Life world, event-sourced. Read events.py first.

A step can take hours, so it is two facts. `StepStarted` makes the world busy; the service computes
the cells, outside the log; and its `Finish` command becomes `StepFinished`. Nothing here touches
a cell, so a world of any size is decided and folded as quickly as a pet.
"""

from typing import assert_never, get_args

from pydantic import TypeAdapter

from lifecore.decider import Decider, Refusal, one_of
from lifecore.world.commands import Cancel, Command, Create, Finish, Step
from lifecore.world.events import Created, Event, StepCancelled, StepFinished, StepStarted
from lifecore.world.facts import Definition
from lifecore.world.state import Running, World, view

NOT_STEPPING = Refusal("{name} has no step to cancel.", "To see it, run: lifectl life show {name}")


def evolve(world: World | None, event: Event) -> World:
    if isinstance(event, Created):
        definition = Definition(**{name: getattr(event, name) for name in Definition.model_fields})
        return World(definition=definition, first=event.summary(), now=event.summary())
    if world is None:
        raise ValueError(f"A world's history begins with Created, not {event.type}.")
    match event:
        case StepStarted(generations=generations, until_stable=until_stable):
            number, start = world.steps + 1, world.now.generation
            goal = start + generations
            running = Running(number=number, start=start, goal=goal, until_stable=until_stable)
            return world.model_copy(update={"steps": number, "running": running})
        case StepCancelled(step=step):
            return world.model_copy(update={"last_cancelled": step})
        case StepFinished(repeat=repeat):
            ended = {"now": event.summary(), "repeat": repeat, "running": None}
            return world.model_copy(update=ended)
        case _:
            assert_never(event)


def decide(world: World | None, command: Command, _now: int) -> list[Event] | Refusal:
    if world is None:
        if isinstance(command, Create):
            return [Created(**command.model_dump(exclude={"type"}))]
        return Refusal("There is no world named {name}.", "Make one: lifectl life new {name}")
    running = world.running
    match command:
        case Create():
            return Refusal(
                "There is already a world named {name}.",
                "Choose another name, or remove that world: lifectl delete {name}",
            )
        case Step() if running:
            return Refusal("{name} is in the middle of a step.", "Wait for it, or cancel it.")
        case Step():
            return [StepStarted(generations=command.generations, until_stable=command.until_stable)]
        case Cancel(step=step):
            # A cancel can overtake its step, which then ends as soon as it starts.
            if step != (running.number if running else world.steps + 1):
                return NOT_STEPPING
            return [] if step == world.last_cancelled else [StepCancelled(step=step)]
        case Finish() if running and running.start <= command.generation <= running.goal:
            return [StepFinished(**command.model_dump(exclude={"type"}))]
        case Finish():
            return Refusal("No step of {name} leads to that generation.", "Nothing was changed.")
        case _:
            assert_never(command)


WORLD: Decider[World, Command, Event] = Decider(
    kind="world",
    commands=one_of(*get_args(Command)),
    events=one_of(*get_args(Event)),
    states=TypeAdapter(World),
    decide=decide,
    evolve=evolve,
    view=view,
    busy=lambda world: world.running is not None,
)
