"""A hint for a stored pet, as JSON and in words."""

from dataclasses import asdict

from lifecore.pet.hint import hint
from lifectl.pet.queries import living_head
from lifectl.pet.story import count_turns
from lifeservice.api.client import Client
from lifeservice.runtime.fold import current_state
from lifeservice.store.records import Json

_SENTENCES = {
    "old_age": "Next: {action}. {name} can still reach old age, {turns} from now.",
    "safe": "Next: {action}. {name} can then last {turns} more, at least.",
    "unknown": "Next: {action}. It begins the longest life found, {turns}; there may be better.",
    "doomed": "{name} cannot reach old age any more. It has at most {turns} left.",
}


def advise(client: Client, name: str) -> Json:
    head = living_head(client, name)
    advice = hint(current_state(client.stores.log, head))
    return {"name": head.name, "version": head.version, **asdict(advice)}


def in_words(advice: Json) -> str:
    return _SENTENCES[advice["outlook"]].format_map(
        advice | {"turns": count_turns(advice["turns"])}
    )
