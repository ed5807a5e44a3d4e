"""A Life world, event-sourced. Read events.py first.

A step can take hours, so it is two facts. `StepStarted` makes the world busy; the service computes
the cells, outside the log; and its `Finish` command becomes `StepFinished`. An edit goes the same
way. Nothing here touches a cell, so a world of any size is decided and folded as quickly as a pet.
"""

from typing import Any, assert_never, get_args

from pydantic import TypeAdapter

from lifecore.decider import Decider, Refusal, one_of
from lifecore.world.commands import (
    Cancel,
    Command,
    Create,
    Edit,
    FailEdit,
    Finish,
    FinishEdit,
    FinishUndo,
    Step,
)
from lifecore.world.edits import (
    Change,
    Paste,
    SetCells,
    SetRule,
    Undo,
    how_to_fit,
    misfit,
    written_box,
)
from lifecore.world.epochs import Epoch
from lifecore.world.events import (
    Created,
    EditFailed,
    EditFinished,
    EditStarted,
    Event,
    StepCancelled,
    StepFinished,
    StepStarted,
    Undone,
)
from lifecore.world.facts import Definition
from lifecore.world.state import Running, World, view

UNCHANGED = "Nothing was changed."
NOT_STEPPING = Refusal("{name} has no step to cancel.", "To see it, run: lifectl life show {name}")


def evolve(world: World | None, event: Event) -> World:
    if isinstance(event, Created):
        definition = Definition(**{name: getattr(event, name) for name in Definition.model_fields})
        first = event.summary()
        return World(definition=definition, first=first, now=first, epoch=Epoch(start=first))
    if world is None:
        raise ValueError(f"A world's history begins with Created, not {event.type}.")
    version, changes = world.version + 1, dict[str, Any]()
    match event:
        case StepStarted():
            running = Running(
                number=world.steps + 1,
                start=world.now.generation,
                goal=world.now.generation + event.generations,
                until_stable=event.until_stable,
                until_settled=event.until_settled,
                epoch=world.epoch.id,
            )
            changes = {"steps": running.number, "running": running, "busy_since": version}
        case StepCancelled(step=step):
            changes = {"last_cancelled": step}
        case StepFinished(repeat=repeat, reason=reason):
            changes = {"now": event.summary(), "repeat": repeat, "running": None}
            if event.generation > world.now.generation or reason not in ("cancelled", "failed"):
                changes["previous"] = world.busy_since - 1
        case EditStarted(edit=edit):
            changes = {"editing": edit, "busy_since": version}
        case EditFinished(epoch=epoch):
            changes = {"epoch": epoch, "now": epoch.start, "repeat": None, "editing": None}
            changes["previous"] = world.busy_since - 1
            if isinstance(world.editing, SetRule):
                changes["definition"] = world.definition.under(world.editing)
        case EditFailed():
            changes = {"editing": None}
        case Undone(place=place, rule=rule):
            definition = world.definition.under(rule) if rule else world.definition
            changes = {**dict(place), "definition": definition, "editing": None}
        case _:
            assert_never(event)
    return world.model_copy(update=changes | {"version": version})


def decide(world: World | None, command: Command, _now: int) -> list[Event] | Refusal:
    if world is None:
        if isinstance(command, Create):
            return [Created(**command.model_dump(exclude={"type"}))]
        return Refusal("There is no world named {name}.", "Make one: lifectl life new {name}")
    running, editing = world.running, world.editing
    match command:
        case Create():
            return Refusal(
                "There is already a world named {name}.",
                "Choose another name, or remove that world: lifectl delete {name}",
            )
        case Step() | Edit() if running:
            return Refusal("{name} is in the middle of a step.", "Wait for it, or cancel it.")
        case Step() | Edit() if editing:
            return Refusal("{name} is in the middle of an edit.", "Wait for it.")
        case Step():
            return [StepStarted(**command.model_dump(exclude={"type"}))]
        case Cancel(step=step):
            # A cancel can overtake its step, which then ends as soon as it starts.
            if step != (running.number if running else world.steps + 1):
                return NOT_STEPPING
            return [] if step == world.last_cancelled else [StepCancelled(step=step)]
        case Finish() if running and running.start <= command.generation <= running.goal:
            return [StepFinished(**command.model_dump(exclude={"type"}))]
        case Finish():
            return Refusal("No step of {name} leads to that generation.", UNCHANGED)
        case Edit(edit=edit):
            return _objection(world, edit) or [EditStarted(edit=edit)]
        case FinishEdit() if (
            isinstance(editing, Change) and command.generation == world.now.generation
        ):
            start = command.summary()
            epoch = world.epoch.child(editing, world.busy_since, world.version + 1, start)
            return [EditFinished(**dict(start), epoch=epoch)]
        case FinishUndo(place=place, rule=rule) if isinstance(editing, Undo):
            return [
                Undone(
                    **dict(place.now),
                    undid="step" if place.epoch == world.epoch else "edit",
                    place=place,
                    rule=None if rule == world.definition.stored_rule() else rule,
                )
            ]
        case FailEdit() if editing:
            return [EditFailed()]
        case FinishEdit() | FinishUndo() | FailEdit():
            return Refusal("No such edit of {name} is under way.", UNCHANGED)
        case _:
            assert_never(command)


def _objection(world: World, edit: Change | Undo) -> Refusal | None:
    """Return why an edit cannot be made, as far as that can be told without the cells."""
    rule, topology = world.definition, world.definition.topology
    states = f"the states of {{name}}'s rule are 0 to {rule.states - 1}."
    if (box := written_box(edit)) and (cause := misfit(box, topology)):
        fix = how_to_fit(box, topology) if isinstance(edit, Paste) else "Choose another place."
        return Refusal(cause, fix)
    match edit:
        case SetCells(state=state) if state >= rule.states:
            return Refusal(f"There is no state {state}: {states}", "Choose one of them.")
        case Paste(clip=clip) if clip.highest_state >= rule.states:
            return Refusal(
                f"The pattern has cells in state {clip.highest_state}, but {states}",
                "Change the rule first: lifectl life rule {name} RULE",
            )
        case SetRule(grid=grid) if grid not in (None, topology):
            return Refusal(
                "The rule's suffix names another grid, and a world keeps its own.",
                "Leave the suffix out.",
            )
        case Undo() if not world.previous:
            return Refusal("{name} has no edit or step to undo.", "It is as it was made.")
    return None


WORLD: Decider[World, Command, Event] = Decider(
    kind="world",
    commands=one_of(*get_args(Command)),
    events=one_of(*get_args(Event)),
    states=TypeAdapter(World),
    decide=decide,
    evolve=evolve,
    view=view,
    busy=lambda world: world.busy,
)
