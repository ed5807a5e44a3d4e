"""Frames from a world in the service."""

from collections.abc import Callable

from lifectl.life.drawing.frame import Aim, Frame
from lifectl.life.stored import StoredWorld
from lifectl.life.viewer.source import AT_THE_START
from lifeservice.client import Client
from lifeservice.worlds.requests import step_request


class ServiceSource:
    """At the present it follows the world and sends ordinary steps. The past it only reads."""

    def __init__(self, client: Client, world: StoredWorld) -> None:
        self._client, self._world = client, world
        self._shown = world.history.latest

    def move(self, generations: int, meanwhile: Callable[[], None]) -> str | None:
        world, history = self._world, self._world.history
        at_present = world.generation is None
        target = (self._shown if world.generation is None else world.generation) + generations
        if generations < 0 or (target < history.latest and not at_present):
            world.generation = max(target, history.first)
            return AT_THE_START if target < history.first else None
        world.generation = None
        if not at_present:
            return None
        if self._client.find(history.head.name).busy:
            return "Someone else is stepping this world. The viewer follows their step."
        request = step_request(history.head.name, generations)
        self._client.store(request)
        outcome = self._client.outcome(request.id, on_progress=lambda _: meanwhile())
        self._shown = outcome.state["generation"]
        cancelled = any(event["data"].get("reason") == "cancelled" for event in outcome.events)
        return "The step was cancelled." if cancelled else None

    def has_news(self) -> bool:
        before = self._world.history.head
        head = self._client.stores.log.head(before.uid)
        return head is None or head.busy or head.version != before.version

    def frame(self, aim: Aim) -> Frame:
        frame = self._world.frame(aim)
        self._shown = frame.generation
        return frame
