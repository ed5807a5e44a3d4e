"""From a plan to the command that creates its world, and the cells that go with it."""

from collections.abc import Callable

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box
from lifecore.life.seeding import setup
from lifecore.life.seeding.soup import soup
from lifecore.names import canonical_name
from lifecore.world import packing
from lifecore.world.boards import summary_of
from lifecore.world.commands import Create
from lifecore.world.facts import Drawing, GenerationSummary, Soup
from lifecore.world.layout import Rows
from lifeservice.errors import Refused
from lifeservice.runtime.batches import BatchItem
from lifeservice.simulations.worlds.requests import KIND
from lifeservice.simulations.worlds.stepping.planning import is_large
from lifeservice.simulations.worlds.storage.fields import numbered, write_fields
from lifeservice.simulations.worlds.storage.ledger import Ledger
from lifeservice.simulations.worlds.storage.run import Grid, Run
from lifeservice.simulations.worlds.storage.surveying import add_up, bands, survey_band
from lifeservice.store.log import Log
from lifeservice.store.records import Request, command_id, fresh_id
from lifeservice.store.staging import Staging
from lifeservice.store.stores import Stores

OnBand = Callable[[Bitmap, dict[str, bytes]], None]


def create_request(stores: Stores, name: str, plan: setup.WorldSpec, id: str | None) -> Request:
    """Stage the plan's cells. Make the plan with `seed_for(id)`, so that a repeat matches."""
    id, name, log = command_id(id), canonical_name(name), stores.log
    if log.receipt(id):
        uid, census = fresh_id(), _measure(plan)[0]
    elif (head := log.find(name)) and (head.version or head.pending):
        raise Refused(f"A {head.kind} is already named {name}. Choose another name.", id=id)
    else:
        uid = _stage(log, plan)
        census = _measure_and_keep(stores, uid, plan)
    return Request(id, name, KIND, [_command(plan, census)], new_uid=uid, only_new=True)


def create_order(name: str, plan: setup.WorldSpec) -> BatchItem:
    """For a command file. Nothing is staged until the batch is stored."""
    command = _command(plan, _measure(plan)[0])
    return BatchItem(canonical_name(name), KIND, command, stage=lambda log: _stage(log, plan))


def _command(plan: setup.WorldSpec, census: GenerationSummary) -> str:
    source = plan.origin
    return Create(
        **dict(census),
        rule=str(plan.rule),
        topology=plan.topology,
        origin=Soup(box=source.box, density=source.density)
        if isinstance(source, setup.Soup)
        else Drawing(layout=packing.pack(source)[0]),
        seed=plan.seed,
        reseed=plan.reseed,
        about=plan.about,
    ).model_dump_json()


def _stage(log: Log, plan: setup.WorldSpec) -> str:
    staging = Staging(log)
    if not isinstance(plan.origin, setup.Soup):
        _, chunks = packing.pack(plan.origin)
        staging.attach((str(index), packing.compress(chunk)) for index, chunk in enumerate(chunks))
    return staging.uid


def _measure(
    plan: setup.WorldSpec, on_band: OnBand = lambda *_: None
) -> tuple[GenerationSummary, Box]:
    source = plan.origin
    if not isinstance(source, setup.Soup):
        return summary_of(plan.board()), source.bounds()
    reports = []
    for index, rows in enumerate(bands(source.box)):
        band = soup(source.box, source.density, source.seed, rows)
        report, fields = survey_band(band, source.box, index)
        reports.append(report)
        on_band(band, fields)
    return add_up(reports, plan.topology, plan.generation)


def _measure_and_keep(stores: Stores, uid: str, plan: setup.WorldSpec) -> GenerationSummary:
    """A large soup is slow to make, so it is left in scratch for the first step and for viewers."""
    if not (isinstance(plan.origin, setup.Soup) and is_large(plan.topology)):
        return _measure(plan)[0]
    ledger, token, layout = Ledger(stores.scratch, uid), fresh_id(), Rows.of(plan.topology.box)

    def keep(band: Bitmap, fields: dict[str, bytes]) -> None:
        first = (band.box.top - layout.box.top) // layout.chunk_rows
        chunks = numbered(packing.pack_band(band, layout), first)
        write_fields(stores.scratch, ledger.grid_key(token), (chunks | fields).items())

    census, bounds = _measure(plan, keep)
    tiles = len(list(bands(layout.box)))
    grid = Grid(
        census=census, place="scratch", token=token, layout=layout, bounds=bounds, tiles=tiles
    )
    ledger.swap(None, Run(grid=grid))
    return census
