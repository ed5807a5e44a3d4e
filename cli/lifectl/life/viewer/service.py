"""Frames from a world in the service."""

import time
from collections.abc import Callable
from contextlib import suppress

from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.protocol import Engine
from lifecore.life.stopping import CheckStop
from lifectl.common.writing import store
from lifectl.life.drawing.frame import ChooseCamera, Frame, frame_of
from lifectl.life.stored import StoredWorld
from lifectl.life.viewer.source import AT_THE_START
from lifeservice import Client, Command, Entity, NotFound, TimedOut
from lifeservice.settings import limits

_SMALL_GRID, _SMALL_POPULATION = 1 << 20, 1 << 14
_LEAD_SECONDS = 0.25
_CLOSE_SECONDS = 2


class ServiceSource:
    """Follows a stored world and sends it ordinary steps. It only reads the past.

    A step's way through the log takes longer than a frame. So a small world is also stepped here,
    a moment ahead, and each step that is sent makes up the generations shown since the last.
    """

    def __init__(self, client: Client, world: StoredWorld) -> None:
        self._client, self._world = client, world
        self._name, self._uid = world.watcher.history.head.name, world.watcher.history.head.uid
        self._shown = world.watcher.history.latest
        self._preview: Engine | None = None
        self._unsent = 0
        self._sent: str | None = None
        self._sent_at = 0.0

    def move(
        self, generations: int, on_wait: Callable[[], None], check_stop: CheckStop
    ) -> str | None:
        world = self._world
        if generations > 0 and world.generation is None:
            return self._step(generations, on_wait)
        _expect_compiling()
        target = self._shown + generations
        self._await_step(on_wait)
        self._preview = None
        first, is_past = (
            world.watcher.history.first,
            generations < 0 or target < world.watcher.history.latest,
        )
        self._shown = max(target, first)
        world.generation = self._shown if is_past else None
        return AT_THE_START if target < first else None

    def has_changed(self) -> bool:
        entity = self._entity()
        self._catch_up(entity)
        if self._preview is None:
            return entity.busy or entity.version != self._world.watcher.history.head.version
        if entity.state["generation"] + (entity.progress or {}).get("done", 0) > self._shown:
            self._preview, self._unsent = None, 0  # Someone else has taken the world further.
        return self._preview is None

    def frame(self, choose_camera: ChooseCamera) -> Frame:
        frame = (
            frame_of(self._preview.board(), choose_camera)
            if self._preview
            else self._world.frame(choose_camera)
        )
        self._shown = frame.generation
        return frame

    def close(self) -> None:
        """Bring the world up to the last generation that was shown."""
        self._send()
        if self._sent:
            with suppress(TimedOut):
                self._client.outcome(self._sent, timeout=_CLOSE_SECONDS)

    def _step(self, generations: int, on_wait: Callable[[], None]) -> str | None:
        entity = self._entity()
        if not self._sent and entity.busy:
            self._preview, self._unsent = None, 0
            return "Someone else is stepping this world. The viewer follows their step."
        is_overtaken = self._preview and entity.state["generation"] > self._preview.generation
        if is_overtaken or not (self._preview or self._sent):
            self._preview, self._unsent = self._start_preview(entity), 0
        self._unsent += generations
        if not self._preview:
            return self._await_step(on_wait)
        self._preview.advance(generations)
        self._shown = self._preview.generation
        self._catch_up(entity)
        is_late = time.monotonic() > self._sent_at + _LEAD_SECONDS
        return self._await_step(on_wait) if is_late else None

    def _start_preview(self, entity: Entity) -> Engine | None:
        history = self._client.watch(entity.name).history
        topology, population = history.world.definition.topology, history.world.now.population
        if topology.box.area > _SMALL_GRID if topology.finite else population > _SMALL_POPULATION:
            return None
        _expect_compiling()
        return open_engine(history.board(), limits())

    def _catch_up(self, entity: Entity) -> None:
        if not (entity.busy or entity.pending):
            if self._sent:
                self._client.outcome(self._sent)  # It has been answered, but may have failed.
            self._sent = None
            self._send()

    def _send(self) -> None:
        if self._unsent:
            step = Command(self._name, "step", {"generations": self._unsent}, "world")
            self._sent = store(self._client, step)
            self._unsent, self._sent_at = 0, time.monotonic()

    def _await_step(self, on_wait: Callable[[], None]) -> str | None:
        self._send()
        if not (sent := self._sent):
            return None
        events = self._client.outcome(sent, on_progress=lambda _: on_wait()).events
        self._sent = None
        if any(event["data"].get("reason") == "cancelled" for event in events):
            self._preview = None
            return "The step was cancelled."
        return None

    def _entity(self) -> Entity:
        with suppress(NotFound):
            if (world := self._client.entity(self._name)).uid == self._uid:
                return world
        raise NotFound(f"{self._name} has been deleted.")


def _expect_compiling() -> None:
    from lifectl.life.compiling import announce_compiling  # Only following needs no Numba.

    announce_compiling()
