"""Computing a world again from its origin, with no cache, to compare with what is stored."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from lifecore.life.board import Board, Reseeding
from lifecore.life.cells.digest import PRIME, weight
from lifecore.life.cycle import Cycle
from lifecore.world.boards import summary_of
from lifecore.world.facts import GenerationSummary
from lifecore.world.state import World, view
from lifeservice.errors import Failed
from lifeservice.runtime.fold import current_state, fold
from lifeservice.runtime.simulation import Frames
from lifeservice.runtime.waiting import OnProgress
from lifeservice.simulations.worlds.queries.history import advanced, engine_for, stepped
from lifeservice.simulations.worlds.stepping.run_store import RunStore
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.grid import StoredGrid, origin
from lifeservice.simulations.worlds.storage.reader import GridLost, GridReader
from lifeservice.store.records import Head, Json
from lifeservice.store.stores import Stores


class Replayer:
    """One engine, which starts at the origin and only goes forward."""

    def __init__(self, stores: Stores, head: Head, world: World) -> None:
        try:
            board = GridReader(stores, head.uid, world.definition, origin(world)).board()
        except GridLost:
            raise Failed(
                f"The pattern of {head.name} is missing or damaged. Restore a backup."
            ) from None
        self._engine = engine_for(board)

    def board(self, generation: int, on_generation: Callable[[int], None] | None = None) -> Board:
        """Return the board at a generation. It is valid until the next call."""
        engine = self._engine
        if on_generation is None:
            return advanced(engine, generation, None)
        return advanced(engine, generation, lambda _: on_generation(engine.generation))

    def repeats(self, repeat: Cycle) -> bool:
        """Return whether the present board has this cycle. If not, the replayer is spoiled."""
        board = self._engine.board()
        generation, reseeding = board.generation, board.reseeding
        expected = board.cells.digest() * weight(repeat.dx, repeat.dy) % PRIME
        if repeat.dx or repeat.dy or not board.topology.finite:
            later = stepped(replace(board, reseeding=None), generation + repeat.period)
            return later.cells.digest() == expected
        # A second engine would double the memory, and a true period leads back to these cells.
        del board
        self._restart(generation, None)
        digest = self.board(generation + repeat.period).cells.digest()
        self._restart(generation, reseeding)
        return digest == expected

    def _restart(self, generation: int, reseeding: Reseeding | None) -> None:
        board = replace(self._engine.board(), generation=generation, reseeding=reseeding)
        del self._engine  # Its spare grid goes before the next engine copies the cells.
        self._engine = engine_for(board)

    def views(self, before: World, end: int, every: int) -> Iterator[Json]:
        """Yield each generation inside the step that is a multiple of `every`."""
        for generation in range((before.now.generation // every + 1) * every, end, every):
            yield view(before, summary_of(self.board(generation)))


def frames(stores: Stores, head: Head, every: int) -> Frames:
    """Return one replay's source of frames. It keeps its engine from one step to the next."""
    replayer: Replayer | None = None

    def views(before: World, after: World) -> Iterator[Json]:
        nonlocal replayer
        replayer = replayer or Replayer(stores, head, before)
        return replayer.views(before, after.now.generation, every)

    return views


def audit(stores: Stores, head: Head, on_progress: OnProgress | None) -> Iterator[tuple[int, str]]:
    """Yield each version whose record or cached grid differs from the replay, and how."""
    run = RunStore(stores.scratch, head.uid).run()
    grids = Checkpoints(stores.log, head.uid).all()
    grids += [run.grid] if run and run.grid.place == "scratch" else []
    grids.sort(key=lambda grid: grid.generation)
    replayer, present = None, current_state(stores.log, head)

    def tell(generation: int) -> None:
        first, last = present.first.generation, present.now.generation
        if on_progress:
            on_progress({"done": generation - first, "total": last - first, "unit": "generations"})

    report = tell if on_progress else None
    for event, world in fold(head, stores.log.events(head.uid, until=head.version)):
        if world.running:
            continue
        try:
            replayer = replayer or Replayer(stores, head, world)
        except Failed:
            yield event.version, "the pattern's cells are missing or damaged"
            return
        while grids and grids[0].generation <= world.now.generation:
            grid = grids.pop(0)
            reader = GridReader(stores, head.uid, world.definition, grid)
            if detail := _grid_mismatch(reader, grid, replayer.board(grid.generation, report)):
                yield event.version, f"the cached grid of generation {grid.generation} {detail}"
        generation = world.now.generation
        if detail := _mismatch(world.now, summary_of(replayer.board(generation, report))):
            yield event.version, f"generation {generation} {detail}"
        elif world.repeat and not replayer.repeats(world.repeat):
            yield event.version, f"generation {generation} does not have the period stored"
            return
        tell(generation)


def _mismatch(stored: GenerationSummary, computed: GenerationSummary) -> str | None:
    for (name, value), (_, actual) in zip(stored, computed, strict=True):
        if value != actual:
            return f"is stored with {name} {value}, but computing it gives {actual}"
    return None


def _grid_mismatch(reader: GridReader, grid: StoredGrid, board: Board) -> str | None:
    if detail := _mismatch(grid.summary, summary_of(board)):
        return detail
    try:
        digest = reader.digest()
    except GridLost as lost:
        return "is damaged" if lost.damaged else None  # A cache is free to vanish.
    agrees = digest == board.cells.digest() and reader.reseeding == board.reseeding
    return None if agrees else "is damaged"
