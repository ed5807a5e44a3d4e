"""What a simulation must provide to live in the log."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar, Union

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter


class Frozen(BaseModel, frozen=True, extra="forbid", defer_build=True):
    """The base of every command and event."""


def one_of(*models: type[Frozen]) -> TypeAdapter[Any]:
    """Return the adapter for commands or events that their `type` field tells apart."""
    tagged: Any = Annotated[Union[models], Field(discriminator="type")]  # noqa: UP007
    return TypeAdapter(tagged, config=ConfigDict(defer_build=True))


@dataclass(frozen=True)
class Refusal:
    """A command that the rules do not allow. `{name}` stands for the entity's name."""

    cause: str
    fix: str


State = TypeVar("State")
Command = TypeVar("Command", bound=Frozen)
Event = TypeVar("Event", bound=Frozen)


@dataclass(frozen=True)
class Decider(Generic[State, Command, Event]):
    """One kind of entity, as pure functions. Times are milliseconds since the Unix epoch.

    A state does not know its own name, so a fork can share its parent's events. It is None
    before the first event.
    """

    kind: str
    commands: TypeAdapter[Command]
    events: TypeAdapter[Event]
    states: TypeAdapter[State]

    decide: Callable[[State | None, Command, int], Sequence[Event] | Refusal]
    """Judge a command that was stamped at the given time."""

    evolve: Callable[[State | None, Event], State]
    """Apply a fact. It never judges, so a later fix to `decide` leaves history alone."""

    view: Callable[[State], dict[str, Any]]
    """The state as the JSON that clients are shown."""

    next_tick: Callable[[State], int | None] = lambda _: None
    """When the entity next changes by itself, if ever."""

    tick: Callable[[State], Sequence[Event]] = lambda _: ()
    """What happens at that time. These events must move `next_tick` on."""

    busy: Callable[[State], bool] = lambda _: False
    """Whether long work is under way. Until it ends, only urgent commands are decided."""
