"""Lifting events of an old schema as they are read. What is stored never changes."""

from collections.abc import Callable, Mapping

from lifeservice.errors import Failed
from lifeservice.store.records import Json

Upcasters = Mapping[tuple[str, int], Callable[[Json], Json]]
"""For an event's `type` and `v`: a function from its fields to those of the next `v`."""


def upcast(upcasters: Upcasters, event: Json) -> Json:
    """Return the event after every upcaster that applies. One may also give a new `type`."""
    while upcaster := upcasters.get((type := event["type"], v := event.get("v", 1))):
        fields = {name: value for name, value in event.items() if name not in ("type", "v")}
        try:
            event = {"type": type, **upcaster(fields), "v": v + 1}
        except Exception as error:
            raise Failed(
                f"The upcaster of {type} v{v} raised {error!r}. Mend it: the events are unharmed."
            ) from error
    return event
