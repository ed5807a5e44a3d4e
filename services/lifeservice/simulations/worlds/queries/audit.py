"""Computing a world again from its origin, with no cache, to compare with what is stored."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.digest import PRIME, weight
from lifecore.life.cycle import Cycle
from lifecore.life.editing.boolean import copied
from lifecore.world.boards import summary_of
from lifecore.world.edits import Undo
from lifecore.world.facts import GenerationSummary
from lifecore.world.state import World, view
from lifeservice.runtime.fold import current_state, fold, past_state
from lifeservice.runtime.simulation import Frames
from lifeservice.runtime.waiting import OnProgress
from lifeservice.simulations.worlds.queries.history import damaged_pattern, engine_for, stepped
from lifeservice.simulations.worlds.stepping.run_store import RunStore
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.grid import StoredGrid
from lifeservice.simulations.worlds.storage.reader import GridLost, GridReader
from lifeservice.simulations.worlds.storage.replay import Replayer, Sources
from lifeservice.store.records import Head, Json
from lifeservice.store.stores import Stores

_KEPT_BYTES = 256 << 20


def frames(stores: Stores, head: Head, every: int) -> Frames:
    """Return one replay's source of frames. It keeps its engine from one step to the next."""
    present = current_state(stores.log, head)
    replayer = Replayer(Sources(stores, head.uid, present, caches=False), engine_for)

    def views(before: World, after: World) -> Iterator[Json]:
        """Yield each generation inside the step that is a multiple of `every`."""
        start = (before.now.generation // every + 1) * every
        try:
            for generation in range(start, after.now.generation, every):
                yield view(before, summary_of(replayer.board(before.epoch, generation)))
        except GridLost:
            raise damaged_pattern(head.name) from None

    return views


def audit(stores: Stores, head: Head, on_progress: OnProgress | None) -> Iterator[tuple[int, str]]:
    """Yield each version whose record or cached grid differs from the replay, and how."""
    auditor = _Auditor(stores, head, on_progress)
    for world, is_undo in _states_at_rest(stores, head):
        try:
            detail = auditor.check_undo(world) if is_undo else auditor.check(world)
        except GridLost:
            detail = "the pattern's cells are missing or damaged"
        except BadInput as error:
            detail = f"it cannot be computed again: {error.message}"
        if detail:
            yield world.version, detail
            return


def _states_at_rest(stores: Stores, head: Head) -> Iterator[tuple[World, bool]]:
    """Yield each state with no work under way, and whether an undo has just led to it."""
    before = None
    for _, world in fold(head, stores.log.events(head.uid, until=head.version)):
        if not world.busy:
            yield (
                world,
                bool(before and before.editing == Undo() and before.place() != world.place()),
            )
        before = world


def _copy(board: Board) -> Board:
    return replace(board, cells=copied(board.cells))


def _place(world: World) -> tuple[str, int]:
    return world.epoch.id, world.now.generation


class _Auditor:
    """Follows a world's states in order, with one replayer."""

    def __init__(self, stores: Stores, head: Head, on_progress: OnProgress | None) -> None:
        self._stores, self._head, self._on_progress = stores, head, on_progress
        self._present: World = current_state(stores.log, head)
        self._replayer = Replayer(
            Sources(stores, head.uid, self._present, caches=False), engine_for
        )
        run = RunStore(stores.scratch, head.uid).run()
        grids = Checkpoints(stores.log, head.uid).all()
        grids += [run.grid] if run and run.grid.place == "scratch" else []
        self._grids: defaultdict[str, list[StoredGrid]] = defaultdict(list)
        for grid in sorted(grids, key=lambda grid: grid.generation):
            self._grids[grid.epoch].append(grid)
        # Work that follows an undo starts from a kept board, or else from the origin once more.
        self._returns = Counter(
            _place(world)
            for (world, is_undo), (_, next_is_undo) in pairwise(_states_at_rest(stores, head))
            if is_undo and not next_is_undo
        )
        self._kept: dict[tuple[str, int], Board] = {}
        self._latest: World | None = None
        self._has_undone = False

    def check(self, world: World) -> str | None:
        """Return how the state, or a cached grid on the way to it, differs from the replay."""
        if self._has_undone:
            self._go_back()
        self._latest, generation, grids = world, world.now.generation, self._grids[world.epoch.id]
        while grids and grids[0].generation <= generation:
            grid = grids.pop(0)
            reader = GridReader(self._stores, self._head.uid, world.definition, grid)
            if detail := _grid_mismatch(reader, grid, self._board(world, grid.generation)):
                return f"the cached grid of generation {grid.generation} {detail}"
        board = self._board(world, generation)
        if detail := _mismatch(world.now, summary_of(board)):
            return f"generation {generation} {detail}"
        if self._returns[_place(world)] and self._has_room(world):
            self._kept[_place(world)] = _copy(board)
        del board
        if world.repeat and not self._repeats(world, world.repeat):
            return f"generation {generation} does not have the period stored"
        self._tell(generation)
        return None

    def check_undo(self, world: World) -> str | None:
        """Return how the state differs from the one that the undo should have put back."""
        assert self._latest
        version, self._latest, self._has_undone = self._latest.previous, world, True
        earlier: World = past_state(self._stores.log, self._head, version)[1]
        if (world.place(), world.definition) != (earlier.place(), earlier.definition):
            return f"the undo does not put the world back as it was at version {version}"
        return None

    def _go_back(self) -> None:
        assert self._latest
        place, self._has_undone = _place(self._latest), False
        self._returns[place] -= 1
        if board := self._kept.get(place) if self._returns[place] else self._kept.pop(place, None):
            self._replayer.resume(self._latest.epoch, _copy(board))

    def _has_room(self, world: World) -> bool:
        size = max(world.definition.topology.box.area // 8, min(world.now.population, 1 << 24))
        return len(self._kept) * size <= _KEPT_BYTES

    def _board(self, world: World, generation: int) -> Board:
        def report(progress: Json) -> None:
            self._tell(generation - progress["total"] + progress["done"])

        return self._replayer.board(world.epoch, generation, report if self._on_progress else None)

    def _tell(self, generation: int) -> None:
        first, last = self._present.first.generation, self._present.now.generation
        if self._on_progress:
            done = min(generation, last) - first
            self._on_progress({"done": done, "total": last - first, "unit": "generations"})

    def _repeats(self, world: World, repeat: Cycle) -> bool:
        """Return whether the state's board has this cycle. If not, the replayer is spoiled."""
        epoch, generation, replayer = world.epoch, world.now.generation, self._replayer
        board = replayer.board(epoch, generation)
        reseeding, later = board.reseeding, generation + repeat.period
        expected = board.cells.digest() * weight(repeat.dx, repeat.dy) % PRIME
        if repeat.dx or repeat.dy or not board.topology.finite:
            return stepped(replace(board, reseeding=None), later).cells.digest() == expected
        # A second engine would double the memory, and a true period leads back to these cells.
        replayer.resume(epoch, replace(board, reseeding=None))
        del board
        board = replayer.board(epoch, later)
        replayer.resume(epoch, replace(board, generation=generation, reseeding=reseeding))
        return board.cells.digest() == expected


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
