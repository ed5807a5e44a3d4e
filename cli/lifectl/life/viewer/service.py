"""Frames from a world in the service."""

import time
from collections.abc import Callable
from contextlib import suppress

from lifecore.life.engines.protocol import Engine
from lifecore.life.stopping import CheckStop
from lifectl.common.writing import store
from lifectl.life.drawing.frame import ChooseCamera, Frame, frame_of
from lifectl.life.stored import StoredWorld
from lifectl.life.viewer.source import AT_THE_START
from lifeservice.api.client import Client
from lifeservice.errors import NotFound, TimedOut
from lifeservice.simulations.worlds.queries.history import History, engine_for
from lifeservice.simulations.worlds.requests import step_request
from lifeservice.store.records import Head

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
        self._shown = world.history.latest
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
        first, is_past = world.history.first, generations < 0 or target < world.history.latest
        self._shown = max(target, first)
        world.generation = self._shown if is_past else None
        return AT_THE_START if target < first else None

    def has_changed(self) -> bool:
        head = self._head()
        self._catch_up(head)
        if self._preview is None:
            return head.busy or head.version != self._world.history.head.version
        if head.view["generation"] + (head.progress or {}).get("done", 0) > self._shown:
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
        head = self._head()
        if not self._sent and head.busy:
            self._preview, self._unsent = None, 0
            return "Someone else is stepping this world. The viewer follows their step."
        is_overtaken = self._preview and head.view["generation"] > self._preview.generation
        if is_overtaken or not (self._preview or self._sent):
            self._preview, self._unsent = self._start_preview(head), 0
        self._unsent += generations
        if not self._preview:
            return self._await_step(on_wait)
        self._preview.advance(generations)
        self._shown = self._preview.generation
        self._catch_up(head)
        is_late = time.monotonic() > self._sent_at + _LEAD_SECONDS
        return self._await_step(on_wait) if is_late else None

    def _start_preview(self, head: Head) -> Engine | None:
        history = History(self._client.stores, head)
        topology, population = history.world.definition.topology, history.world.now.population
        if topology.box.area > _SMALL_GRID if topology.finite else population > _SMALL_POPULATION:
            return None
        _expect_compiling()
        return engine_for(history.board())

    def _catch_up(self, head: Head) -> None:
        if not (head.busy or head.pending):
            if self._sent:
                self._client.outcome(self._sent)  # It has been answered, but may have failed.
            self._sent = None
            self._send()

    def _send(self) -> None:
        if self._unsent:
            request = step_request(self._world.history.head.name, self._unsent)
            store(self._client, request)
            self._unsent, self._sent, self._sent_at = 0, request.id, time.monotonic()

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

    def _head(self) -> Head:
        known = self._world.history.head
        head = self._client.stores.log.head(known.uid)
        if head is None:
            raise NotFound(f"{known.name} has been deleted.")
        return head


def _expect_compiling() -> None:
    from lifectl.life.compiling import announce_compiling  # Only following needs no Numba.

    announce_compiling()
