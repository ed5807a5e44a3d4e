"""Creating a world: the command for a `WorldSpec`, and the cells that are staged with it."""

from collections.abc import Callable

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box
from lifecore.life.seeding import setup
from lifecore.life.seeding.soup import soup
from lifecore.world import packing
from lifecore.world.boards import as_stored, summary_of
from lifecore.world.commands import Create
from lifecore.world.decider import WORLD
from lifecore.world.facts import AttachedPattern, GenerationSummary, Soup
from lifecore.world.layout import Rows
from lifeservice.errors import Refused
from lifeservice.runtime.commands import Encoded
from lifeservice.simulations.worlds.stepping.planning import is_large
from lifeservice.simulations.worlds.stepping.run import Run
from lifeservice.simulations.worlds.stepping.run_store import RunStore
from lifeservice.simulations.worlds.storage.grid import StoredGrid, numbered, write_fields
from lifeservice.simulations.worlds.storage.statistics import add_up, bands, count_band
from lifeservice.store.log import Log
from lifeservice.store.records import Request, fresh_id
from lifeservice.store.staging import Staging
from lifeservice.store.stores import Stores

OnBand = Callable[[Bitmap, dict[str, bytes]], None]


def create_request(stores: Stores, name: str, spec: setup.WorldSpec, id: str) -> Request:
    """Stage the cells and return the request. Seed `spec` with `seed_for(id)`, so repeats match."""
    log = stores.log
    if log.receipt(id):
        staging, summary = Staging(log), _measure(spec)[0]
    elif (head := log.find(name)) and head.exists:
        raise Refused(f"A {head.kind} is already named {name}. Choose another name.", id=id)
    else:
        staging = _stage(log, spec)
        summary = _measure_and_keep(stores, staging.uid, spec)
    texts, staged = [_command(spec, summary)], (staging.uid, staging.sizes)
    return Request(id, name, WORLD.kind, texts, "main", *staged, only_new=True)


def create_command(spec: setup.WorldSpec) -> Encoded:
    """Return the command for a batch. Nothing is staged until the batch is stored."""
    return Encoded(_command(spec, _measure(spec)[0]), stage=lambda log: _stage(log, spec))


def _command(spec: setup.WorldSpec, summary: GenerationSummary) -> str:
    source = spec.origin
    return Create(
        **dict(summary),
        **dict(as_stored(spec.rule)),
        topology=spec.topology,
        origin=Soup(box=source.box, density=source.density)
        if isinstance(source, setup.Soup)
        else AttachedPattern(layout=packing.pack(source, spec.rule.planes)[0]),
        seed=spec.seed,
        reseed=spec.reseed,
        about=spec.about,
    ).model_dump_json()


def _stage(log: Log, spec: setup.WorldSpec) -> Staging:
    staging = Staging(log)
    if not isinstance(spec.origin, setup.Soup):
        _, chunks = packing.pack(spec.origin, spec.rule.planes)
        staging.attach((str(index), packing.compress(chunk)) for index, chunk in enumerate(chunks))
    return staging


def _measure(
    spec: setup.WorldSpec, on_band: OnBand = lambda *_: None
) -> tuple[GenerationSummary, Box]:
    source = spec.origin
    if not isinstance(source, setup.Soup):
        return summary_of(spec.board()), source.bounds()
    pieces = []
    for index, rows in enumerate(bands(source.box, spec.rule.planes)):
        band = soup(source.box, source.density, source.seed, rows)
        statistics, fields = count_band(band, source.box, index)
        pieces.append(statistics)
        on_band(band, fields)
    return add_up(pieces, spec.topology, spec.generation)


def _measure_and_keep(stores: Stores, uid: str, spec: setup.WorldSpec) -> GenerationSummary:
    """Return the first generation's summary. A large soup, slow to make, is left in scratch."""
    if not (isinstance(spec.origin, setup.Soup) and is_large(spec.topology, spec.rule.planes)):
        return _measure(spec)[0]
    runs, token = RunStore(stores.scratch, uid), fresh_id()
    layout = Rows.of(spec.topology.box, spec.rule.planes)

    def keep(band: Bitmap, fields: dict[str, bytes]) -> None:
        first = (band.box.top - layout.box.top) // layout.chunk_rows
        chunks = numbered(packing.pack_band(band, layout), first)
        write_fields(stores.scratch, runs.grid_key(token), (chunks | fields).items())

    summary, bounds = _measure(spec, keep)
    tiles = len(list(bands(layout.box, layout.planes)))
    grid = StoredGrid(
        summary=summary, place="scratch", token=token, layout=layout, bounds=bounds, tiles=tiles
    )
    runs.move(None, Run(grid=grid))
    return summary
