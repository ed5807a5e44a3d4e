"""A world in the service, as displays and the viewer read it."""

from collections.abc import Iterator

from lifecore.life.board import Board
from lifecore.life.cells.geometry import Box, Viewport, extent
from lifecore.life.credits import Credits
from lifectl.common.output import Json
from lifectl.common.progress import OnProgress
from lifectl.life.drawing.camera import Camera
from lifectl.life.drawing.frame import ChooseCamera, Frame
from lifeservice import Client


class StoredWorld:
    """A stored world at `generation`, or at the latest while that is None.

    With `at`, a version or a time, it is the world as it was then.
    """

    def __init__(
        self,
        client: Client,
        name: str,
        generation: int | None = None,
        on_progress: OnProgress | None = None,
        at: str | None = None,
    ) -> None:
        self.generation = generation
        self.lead_in = range(0)
        """Earlier generations, for a GIF."""
        self.watcher = client.watch(name, on_progress, at=at)
        self._seen: Board | Json | None = None
        self.watcher.history.check(generation)

    def boards(self) -> Iterator[Board]:
        history, last = self.watcher.history, self.watcher.history.check(self.generation)
        if self.lead_in:
            boards = history.boards(self.lead_in.start, last, self.lead_in.step)
        else:
            boards = iter([history.board(last)])
        for board in boards:
            self._seen = board
            yield board

    def about(self) -> Credits:
        return self.watcher.history.about()

    def home(self) -> Box:
        """Return the box of the cells as they were last edited, or made."""
        history = self.watcher.history
        if (topology := history.world.definition.topology).finite:
            return topology.box
        began = history.epoch_at(history.check(self.generation)).start.generation
        return history.board(began).cells.bounds()

    def frame(self, choose_camera: ChooseCamera) -> Frame:
        """Return a frame, fetching only what the camera sees."""
        definition, camera = self.watcher.history.world.definition, Camera(1, 1)

        def view(live: Box) -> Viewport:
            nonlocal camera
            camera = choose_camera(extent(definition.topology, live))
            return camera.view

        seen = self.watcher.frame(view, self.generation)
        self._seen = seen.state
        facts = seen.generation, seen.population, seen.rule, seen.topology
        stepping = seen.running and self.generation is None
        return Frame(*facts, camera, seen.density_map, stepping, seen.states)

    def state(self) -> Json:
        """Return the World JSON of what was last read."""
        if self._seen is None:
            return self.watcher.frame(Viewport(0, 0, 1, 1), self.generation).state
        return (
            self.watcher.history.state(self._seen) if isinstance(self._seen, Board) else self._seen
        )
