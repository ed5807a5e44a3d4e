"""The step workers' job for an edit: change the present cells, and leave them in scratch."""

import logging
from contextlib import suppress
from functools import partial

from lifecore.errors import BadInput
from lifecore.life.editing.patch import Patch
from lifecore.life.engines.choice import open_engine
from lifecore.world import packing
from lifecore.world.decider import WORLD
from lifecore.world.edits import Change, Paste, SetRule
from lifecore.world.facts import Definition
from lifecore.world.layout import Rows, chunk_count
from lifecore.world.patches import edited
from lifecore.world.state import World
from lifeservice.errors import Failed, NotFound
from lifeservice.jobs import obstacles
from lifeservice.jobs.board import SERVER_ERRORS, StopCheck, Superseded
from lifeservice.jobs.worker import current_worker
from lifeservice.runtime.command_handler import handle_commands
from lifeservice.runtime.fold import current_state
from lifeservice.settings import limits
from lifeservice.simulations.worlds.editing import bands
from lifeservice.simulations.worlds.editing.board import EditBoard, EditResult, EditRun
from lifeservice.simulations.worlds.editing.rehearsal import advanced_in_time
from lifeservice.simulations.worlds.stepping.run import Run, Throughput
from lifeservice.simulations.worlds.stepping.run_store import RunStore
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.grid import StoredGrid, batches, numbered, write_fields
from lifeservice.simulations.worlds.storage.reader import GridLost, GridReader
from lifeservice.simulations.worlds.storage.replay import Replayer, Sources
from lifeservice.simulations.worlds.storage.statistics import add_up, count_cells
from lifeservice.store.records import Head, fresh_id
from lifeservice.store.stores import Stores

logger = logging.getLogger(__name__)

EDITS_A_CHECKPOINT = 8
_BYTES_AN_EDIT = 256 << 10  # A larger bitmap gets fewer: replaying an edit in place costs little.
_LONG_ADVANCE = 1000


def work(stores: Stores, uid: object = None, *_: object) -> None:
    """Carry out that world's edit, unless another worker is doing so."""
    if not (isinstance(uid, str) and uid.isalnum()):
        return
    try:
        head = stores.log.head(uid)
        if head and head.kind == WORLD.kind and head.busy:
            world: World = current_state(stores.log, head)
            if isinstance(world.editing, Change):
                _Job(stores, head, world, world.editing).run()
    except SERVER_ERRORS as error:
        obstacles.report_server_error(stores.scratch, error, uid)
        raise


class _Job:
    def __init__(self, stores: Stores, head: Head, world: World, edit: Change) -> None:
        self._stores, self._head, self._world, self._edit = stores, head, world, edit
        self._runs, self._token = RunStore(stores.scratch, head.uid), fresh_id()
        self._wanted, self._check_stop = EditRun.of(world, edit), StopCheck(self._stop_if_answered)

    def run(self) -> None:
        board = EditBoard(self._stores.scratch, self._head.uid)
        state = board.read()
        if not (state and state.run.is_same_edit(self._wanted)):
            return
        if (claimed := board.claim(state, current_worker())) is None:
            return
        state, task = claimed
        try:
            board.report(state, task, self._result())
        except Superseded:
            self._runs.discard_grid(self._token)
            return
        except SERVER_ERRORS:
            with suppress(*SERVER_ERRORS):
                board.release(state, state.claims(task)[-1], "interrupted")
            raise
        handle_commands(self._stores, self._head.uid)  # The answer need not wait for a poll.

    def _result(self) -> EditResult:
        try:
            return EditResult(summary=self._carry_out().summary)
        except (Superseded, *SERVER_ERRORS):
            raise
        except NotFound:
            raise Superseded from None
        except BadInput as error:
            result = EditResult(status="refused", message=error.message)
        except (GridLost, Failed):
            result = EditResult(message="The world's past is missing or damaged. Restore a backup.")
        except Exception as error:
            logger.exception("An edit of world %s failed", self._head.uid)
            cause = f"A worker met a {type(error).__name__}, so nothing was changed."
            result = EditResult(message=f"{cause} The workers' log has the details.")
        self._runs.discard_grid(self._token)
        return result

    def _carry_out(self) -> StoredGrid:
        world, edit, run = self._world, self._edit, self._runs.run()
        place = self._wanted.epoch, world.now.generation
        if run and run.grid.place == "scratch" and (run.grid.epoch, run.grid.generation) == place:
            return run.grid  # It was made before, by a worker that then died, or before an undo.
        sources = Sources(self._stores, self._head.uid, world, run.grid if run else None)
        definition = world.definition.under(edit) if isinstance(edit, SetRule) else world.definition
        patch = sources.patch(
            edit, definition, partial(advanced_in_time, check_stop=self._check_stop)
        )
        grid = self._in_bands(sources, patch, definition)
        grid = grid or self._in_memory(sources, patch, definition)
        grid = grid.model_copy(update={"epoch": self._wanted.epoch, "edits": world.epoch.edits + 1})
        self._publish(grid)
        if self._deserves_checkpoint(grid):
            self._save(GridReader(self._stores, self._head.uid, definition, grid))
        return grid

    def _in_bands(
        self, sources: Sources, patch: Patch, definition: Definition
    ) -> StoredGrid | None:
        """Edit a large grid that is stored at this very generation. For any other, return None."""
        generation, scratch, uid = self._world.now.generation, self._stores.scratch, self._head.uid
        source = next(sources.nearest(self._world.epoch, generation), None)
        if source and source.grid.generation == generation and bands.is_banded(source, definition):
            with suppress(GridLost):
                return bands.write_patched(
                    scratch, uid, self._token, source, patch, definition, self._check_stop
                )
        return None

    def _in_memory(self, sources: Sources, patch: Patch, definition: Definition) -> StoredGrid:
        replayer = Replayer(
            sources, partial(open_engine, limits=limits(), check_stop=self._check_stop)
        )
        before = replayer.board(self._world.epoch, self._world.now.generation)
        cells = edited(before, patch, definition).cells
        layout, chunks = packing.pack(cells, definition.planes)
        statistics, overview = count_cells(cells, layout)
        fields = numbered(chunks) | overview
        write_fields(self._stores.scratch, self._runs.grid_key(self._token), fields.items())
        summary, bounds = add_up([statistics], definition.topology, before.generation)
        return StoredGrid(
            summary=summary,
            place="scratch",
            token=self._token,
            layout=layout,
            bounds=bounds,
            tiles=len(overview),
        )

    def _publish(self, grid: StoredGrid) -> None:
        """Make it the grid that viewers see and the next step starts from."""
        while True:
            old = self._runs.run()
            self._stop_if_answered()  # After the read, so that a later step's run is left alone.
            is_same_work = old and not isinstance(self._edit, SetRule)
            throughput = old.throughput if old and is_same_work else Throughput()
            if self._runs.move(old, Run(grid=grid, throughput=throughput)):
                return

    def _deserves_checkpoint(self, grid: StoredGrid) -> bool:
        if isinstance(self._edit, Paste) and self._edit.advance >= _LONG_ADVANCE:
            return True
        size = grid.layout.size if isinstance(grid.layout, Rows) else 0
        return grid.edits % max(EDITS_A_CHECKPOINT, size // _BYTES_AN_EDIT) == 0

    def _save(self, source: GridReader) -> None:
        grid, checkpoints, size = source.grid, Checkpoints(self._stores.log, self._head.uid), 0
        assert grid.layout
        chunks = enumerate(source.chunks(range(chunk_count(grid.layout))))
        frames = ((f"{grid.token}:{index}", packing.compress(chunk)) for index, chunk in chunks)
        with suppress(GridLost, *SERVER_ERRORS):  # A checkpoint only saves time.
            for batch in batches(frames):
                checkpoints.write(batch)
                size += sum(map(len, batch.values()))
            saved = grid.model_copy(
                update={"place": "checkpoint", "tiles": 0, "stored_bytes": size}
            )
            checkpoints.add(saved, self._world.first.generation)

    def _stop_if_answered(self) -> None:
        head = self._stores.log.head(self._head.uid)
        if head is None or head.answered["main"] != self._head.answered["main"]:
            raise Superseded
