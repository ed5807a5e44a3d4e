"""Render an entity or an event of any kind."""

import json

from lifecore.text import escape_controls
from lifectl.common.output import Json
from lifectl.life import summary
from lifectl.pet import display
from lifectl.search import summary as search_summary
from lifeservice import Snapshot

_RENDERERS = {"pet": display.render, "world": summary.render, "search": search_summary.render}
_DATA_WIDTH = 100


def render(snapshot: Snapshot) -> str:
    """Return the entity as its kind shows it, or else as one line of its fields."""
    state = dict(snapshot.state)
    if renderer := _RENDERERS.get(state["kind"]):
        return renderer(snapshot)
    title = f"{state.pop('name')}, a {state.pop('kind')} at version {state.pop('version')}"
    return escape_controls(f"{title}: {brief(state, None)}")


def describe_event(event: Json, entity: str = "") -> str:
    metadata = f"  [{brief(event['metadata'])}]" if event["metadata"] else ""
    where = f"{entity:<16}  " if entity else ""
    return f"{event['time']}  {where}{event['type']:<13} {brief(event['data'])}{metadata}".rstrip()


def brief(data: Json, width: int | None = _DATA_WIDTH) -> str:
    """Return the fields that have a value as NAME=JSON, cut to a width."""
    text = " ".join(
        f"{key}={json.dumps(value, ensure_ascii=False, separators=(',', ':'))}"
        for key, value in data.items()
        if value is not None
    )
    return text if width is None or len(text) <= width else text[: width - 3] + "..."
