"""Given these events, when this command comes, then these events follow. It needs no server."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

from lifecore.decider import Decider, Frozen, Refusal


@dataclass(frozen=True)
class Scenario:
    """A state that was folded from events, and what the decider last said to a command."""

    decider: Decider[Any, Any, Any]
    state: Any
    decision: list[Frozen] | Refusal | None = None

    def when(self, command: Frozen, *, now: int = 0) -> "Scenario":
        """Decide a command. Like every event and state, it goes through JSON, as in the log."""
        stored = self.decider.commands.validate_json(command.model_dump_json())
        decision = self.decider.decide(self.state, stored, now)
        if isinstance(decision, Refusal):
            return Scenario(self.decider, self.state, decision)
        return Scenario(self.decider, _fold(self.decider, self.state, decision), list(decision))

    def then(self, *events: Frozen) -> "Scenario":
        """Require exactly these events."""
        if self.decision != list(events):
            raise AssertionError(f"Expected {list(events)}, but the decider gave {self.decision}")
        return self

    def then_refused(self, words: str = "") -> "Scenario":
        """Require a refusal whose cause or fix has these words."""
        refusal = self.decision
        if not (isinstance(refusal, Refusal) and words in f"{refusal.cause} {refusal.fix}"):
            raise AssertionError(
                f"Expected a refusal with {words!r}, but the decider gave {refusal}"
            )
        return self


def given(decider: Decider[Any, Any, Any], *events: Frozen) -> Scenario:
    """Begin a scenario from a history."""
    return Scenario(decider, _fold(decider, None, events))


def _fold(decider: Decider[Any, Any, Any], state: Any, events: Any) -> Any:
    stored = (decider.events.validate_json(event.model_dump_json()) for event in events)
    state = reduce(decider.evolve, stored, state)
    return None if state is None else decider.states.validate_json(decider.states.dump_json(state))
