"""A hint in words."""

from lifecore.text import counted
from lifectl.common.output import Json

_SENTENCES = {
    "old_age": "Next: {action}. {name} can still reach old age, {turns} from now.",
    "safe": "Next: {action}. {name} can then last {turns} more, at least.",
    "unknown": "Next: {action}. It begins the longest life found, {turns}; there may be better.",
    "doomed": "{name} cannot reach old age any more. It has at most {turns} left.",
}


def in_words(advice: Json) -> str:
    return _SENTENCES[advice["outlook"]].format_map(
        advice | {"turns": counted(advice["turns"], "turn")}
    )
