"""Render an entity of any kind."""

import json

from lifectl.life import summary
from lifectl.pet import display
from lifeservice import Snapshot

_RENDERERS = {"pet": display.render, "world": summary.render}


def render(snapshot: Snapshot) -> str:
    """Return the entity as text, or as JSON if its kind has no renderer."""
    renderer = _RENDERERS.get(snapshot.state["kind"])
    return renderer(snapshot) if renderer else json.dumps(snapshot.state)
