"""A soup search, event-sourced. Read events.py first.

A run makes the search busy, and the workers report on it every few seconds. A report counts only
if it begins at the first soup not yet counted, so no soup is ever counted twice or left out.
"""

from typing import assert_never, get_args

from pydantic import TypeAdapter

from lifecore.decider import Decider, Refusal, one_of
from lifecore.search.commands import Cancel, Command, Create, Report, Run
from lifecore.search.events import Created, Event, RunCancelled, RunFinished, RunStarted, Tallied
from lifecore.search.facts import Patterns
from lifecore.search.state import Running, Search, view

DEFAULT_SOUPS = 10_000
MOST_SOUPS = 10**18


def evolve(search: Search | None, event: Event) -> Search:
    if isinstance(event, Created):
        return Search(rule=event.rule, source=event.source)
    if search is None:
        raise ValueError(f"A search's history begins with Created, not {event.type}.")
    match event:
        case RunStarted(soups=soups):
            number, start = search.runs + 1, search.tally.stop
            running = Running(number=number, start=start, goal=start + soups)
            return search.model_copy(update={"runs": number, "running": running})
        case Tallied():
            return search.model_copy(update={"tally": search.tally.then(event)})
        case RunCancelled(run=run):
            return search.model_copy(update={"last_cancelled": run})
        case RunFinished():
            return search.model_copy(update={"running": None})
        case _:
            assert_never(event)


def decide(search: Search | None, command: Command, _now: int) -> list[Event] | Refusal:
    if search is None:
        if isinstance(command, Create):
            return [Created(rule=command.rule, source=command.source)]
        return Refusal("There is no search named {name}.", "Make one: lifectl search new {name}")
    running, counted = search.running, search.tally.stop
    match command:
        case Create():
            return Refusal(
                "There is already a search named {name}.",
                "Choose another name, or remove that search: lifectl delete {name}",
            )
        case Run() if running:
            return Refusal("{name} is running.", "Wait for it, or cancel it.")
        case Run(soups=soups) if isinstance(search.source, Patterns):
            if not (left := search.source.count - counted):
                return Refusal(
                    "{name} has tried all its patterns.", "Run: lifectl search show {name}"
                )
            return [RunStarted(soups=min(soups or left, left))]
        case Run(soups=soups):
            if counted + (soups := soups or DEFAULT_SOUPS) > MOST_SOUPS:
                return Refusal("A search can take 1e18 soups in all.", "Ask for fewer.")
            return [RunStarted(soups=soups)]
        case Cancel(run=run):
            # A cancel can overtake its run, which then ends as soon as it starts.
            if run != (running.number if running else search.runs + 1):
                return Refusal("{name} has no run to cancel.", "Run: lifectl search show {name}")
            return [] if run == search.last_cancelled else [RunCancelled(run=run)]
        case Report(tally=tally, reason=reason):
            if not running or (tally and not counted == tally.first <= tally.stop <= running.goal):
                return Refusal("No run of {name} wants those soups.", "Nothing was changed.")
            events: list[Event] = []
            if tally and tally.stop > counted:
                events.append(Tallied(**dict(tally.news_for(search.tally))))
            return [*events, RunFinished(reason=reason)] if reason else events
        case _:
            assert_never(command)


SEARCH: Decider[Search, Command, Event] = Decider(
    kind="search",
    commands=one_of(*get_args(Command)),
    events=one_of(*get_args(Event)),
    states=TypeAdapter(Search),
    decide=decide,
    evolve=evolve,
    view=view,
    busy=lambda search: search.running is not None,
)
