"""Frames from a world in the service."""

import time
from contextlib import suppress

from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.protocol import Engine
from lifecore.life.stopping import CheckStop
from lifectl.common.write_status import record
from lifectl.common.writing import store
from lifectl.life.drawing.frame import ChooseCamera, Frame, Stroke, frame_of
from lifectl.life.drawing.stored import StoredWorld
from lifectl.life.summary import undone
from lifectl.life.viewer.source import AT_THE_START, Interrupted, OnWait
from lifeservice import Client, Command, Entity, NotFound, Refused, Snapshot, TimedOut
from lifeservice.settings import limits

_SMALL_GRID, _SMALL_POPULATION = 1 << 20, 1 << 14
_LEAD_SECONDS = 0.25
_CLOSE_SECONDS = 2
_EVENTS_IN_A_STEP = 2
_NOT_OURS = "Someone else is stepping this world. The viewer follows their step."


class ServiceSource:
    """Follows a stored world and sends it ordinary steps and edits. It only reads the past.

    A step's way through the log takes longer than a frame. So a small world is also stepped here,
    a moment ahead, and each step that is sent makes up the generations shown since the last.
    """

    def __init__(self, client: Client, world: StoredWorld) -> None:
        self._client, self._world = client, world
        self._name, self._uid = world.watcher.history.head.name, world.watcher.history.head.uid
        self._shown = world.watcher.history.latest
        self._preview: Engine | None = None
        self._version = 0
        """The version that the steps sent so far lead to. A later one is someone else's doing."""
        self._unsent = 0
        self._sent: str | None = None
        self._sent_at = 0.0

    def move(self, generations: int, on_wait: OnWait, check_stop: CheckStop) -> str | None:
        world = self._world
        if generations > 0 and world.generation is None:
            return self._step(generations, on_wait)
        first, target = world.watcher.history.first, self._shown + generations
        if target < first == self._shown:
            return AT_THE_START
        self._await_step(on_wait)
        self._preview, self._shown = None, max(target, first)
        is_past = generations < 0 or target < world.watcher.history.latest
        world.generation = self._shown if is_past else None
        return AT_THE_START if target < first else None

    def go_to(self, generation: int | None, on_wait: OnWait, check_stop: CheckStop) -> str | None:
        self._await_step(on_wait)
        self._preview, self._world.generation = None, None
        history = self._client.watch(self._name).history
        self._shown = history.latest
        generation = history.latest if generation is None else max(generation, history.first)
        if generation < history.latest:
            self._shown = self._world.generation = generation
        if generation <= history.latest:
            return None
        if history.head.busy:
            return _NOT_OURS
        self._unsent = generation - history.latest
        try:
            return self._await_step(on_wait)
        except Interrupted:
            with suppress(Refused):
                self._client.cancel(self._name)
            raise

    def edit(self, stroke: Stroke, on_wait: OnWait) -> str | None:
        fields = {"xy": stroke.cells, "state": stroke.state}
        outcome = self._change(Command(self._name, "set", fields, "world"), on_wait)
        return outcome if isinstance(outcome, str) else None

    def undo(self, on_wait: OnWait) -> str | None:
        outcome = self._change(Command(self._name, "undo", kind="world"), on_wait)
        return outcome if isinstance(outcome, str) else undone(outcome.events[-1]["data"])

    def has_changed(self) -> bool:
        entity = self._entity()
        self._catch_up(entity)
        is_new = entity.busy or entity.version != self._world.watcher.history.head.version
        return is_new and self._preview is None

    def frame(self, choose_camera: ChooseCamera) -> Frame:
        try:
            frame = (
                frame_of(self._preview.board(), choose_camera)
                if self._preview
                else self._world.frame(choose_camera)
            )
        except NotFound:
            if self._world.generation is None:
                raise
            self._world.generation = None  # Someone has undone the step that led there.
            return self.frame(choose_camera)
        self._shown = frame.generation
        return frame

    def close(self) -> None:
        """Bring the world up to the last generation that was shown."""
        self._send()
        if self._sent:
            with suppress(TimedOut):
                self._outcome(self._sent, timeout=_CLOSE_SECONDS)

    def _step(self, generations: int, on_wait: OnWait) -> str | None:
        entity = self._entity()
        if not self._sent and entity.busy:
            self._preview, self._unsent = None, 0
            return _NOT_OURS if entity.state["running"] else None  # An edit is soon over.
        self._catch_up(entity)
        if not (self._preview or self._sent):
            self._preview, self._unsent = self._start_preview(entity), 0
        self._unsent += generations
        if not self._preview:
            return self._await_step(on_wait)
        self._preview.advance(generations)
        self._shown = self._preview.generation
        if not self._sent:
            self._send()
        is_late = time.monotonic() > self._sent_at + _LEAD_SECONDS
        return self._await_step(on_wait) if is_late else None

    def _start_preview(self, entity: Entity) -> Engine | None:
        history = self._client.watch(entity.name).history
        self._version = history.head.version
        topology, population = history.world.definition.topology, history.world.now.population
        if topology.box.area > _SMALL_GRID if topology.finite else population > _SMALL_POPULATION:
            return None
        return open_engine(history.board(), limits())

    def _catch_up(self, entity: Entity) -> None:
        """Send what has been shown, unless someone else has changed the world meanwhile."""
        if self._sent and (entity.busy or entity.pending):
            return
        if self._sent:
            self._outcome(self._sent)  # It has been answered, but may have failed.
        self._sent = None
        if self._preview and entity.version > self._version:
            self._preview, self._unsent = None, 0
        self._send()

    def _change(self, command: Command, on_wait: OnWait) -> Snapshot | str:
        """Send an edit after the steps that have been shown. Return its outcome, or why not."""
        if self._world.generation is not None:
            return (
                "The past cannot be edited. Press e for the present, or branch off here with: "
                f"lifectl fork {self._name} NEW --gen {self._shown}"
            )
        self._await_step(on_wait)
        if self._entity().state["running"]:
            return "Someone else is stepping this world, so it cannot be edited now."
        self._preview = None
        return self._outcome(store(self._client, command), on_wait)

    def _send(self) -> None:
        if self._unsent:
            step = Command(self._name, "step", {"generations": self._unsent}, "world")
            self._sent = store(self._client, step)
            self._unsent, self._sent_at = 0, time.monotonic()
            self._version += _EVENTS_IN_A_STEP

    def _await_step(self, on_wait: OnWait) -> str | None:
        self._send()
        if not (sent := self._sent):
            return None
        try:
            outcome = self._outcome(sent, on_wait)
        except Refused:
            self._sent = self._preview = None
            raise
        self._sent = None
        if any(event["data"].get("reason") == "cancelled" for event in outcome.events):
            self._preview = None
            return "The step was cancelled."
        return None

    def _outcome(
        self, id: str, on_wait: OnWait = lambda: None, timeout: float | None = None
    ) -> Snapshot:
        """Wait for a command. Once it is answered, no later error is to speak of it as pending."""
        try:
            outcome = self._client.outcome(id, timeout=timeout, on_progress=lambda _: on_wait())
        except Refused:
            record(None)
            raise
        record(None)
        return outcome

    def _entity(self) -> Entity:
        with suppress(NotFound):
            if (world := self._client.entity(self._name)).uid == self._uid:
                return world
        raise NotFound(f"{self._name} has been deleted.")
