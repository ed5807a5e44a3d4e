from dataclasses import replace

import numpy as np
import pytest

from lifecore.life.cells.geometry import Box, Viewport
from lifecore.life.cells.multistate import from_planes
from lifecore.life.cells.tree import Tree
from lifecore.life.editing.boolean import union
from lifecore.life.seeding.soup import soup
from lifecore.world import overview, packing
from lifecore.world.facts import GenerationSummary
from lifeservice.simulations.worlds.queries.tree_view import TreeView
from lifeservice.simulations.worlds.queries.watching import Watcher
from lifeservice.simulations.worlds.storage.grid import (
    StoredGrid,
    numbered,
    scratch_key,
    write_fields,
)
from lifeservice.simulations.worlds.storage.reader import GridLost
from tests.services.simulations.worlds.pool import engine_at, spec

FAR = 10**30


def two_soups(seed, side=600):
    boxes = Box(-301, -200, side, side), Box(FAR, 5, 99, 99)
    return union(*(Tree.from_bitmap(soup(box, 0.1, seed)) for box in boxes))


def tree_view(scratch, cells):
    layout, chunks = packing.pack(cells)
    layout, data = layout.model_copy(update={"chunk_bytes": 4104}), b"".join(chunks)
    chunks = (data[start : start + 4104] for start in range(0, len(data), 4104))
    fields = numbered(chunks) | {"tiles:0": overview.node_densities(cells)}
    write_fields(scratch, scratch_key("uid", "token"), fields.items())
    summary = GenerationSummary(generation=0, population=1, digest="0" * 16, width=1, height=1)
    grid = StoredGrid(summary=summary, place="scratch", token="token", layout=layout)
    return TreeView(scratch, "uid", grid)


@pytest.mark.parametrize("planes", [1, 3])
def test_a_tree_seen_in_part_looks_as_it_does_whole(client, planes):
    cells = from_planes(map(two_soups, range(planes)))
    tree = tree_view(client.stores.scratch, cells)
    for box in Box(-333, -7, 90, 41), Box(FAR - 9, 0, 60, 60), Box(FAR**2, 0, 9, 9):
        assert np.array_equal(tree.near(box).states(box), cells.states(box))
    for scale in 8, 64, 1 << 98:
        view = Viewport(-9 * scale, 1 - 7 * scale, 30, 20, scale)
        seen, whole = tree.far(view), cells.density_map(view)
        assert np.allclose(seen, whole, 0.002, 1e-7) and np.array_equal(seen > 0, whole > 0)
    assert np.count_nonzero(tree.far(Viewport(-(3 << 199), -(3 << 199), 3, 3, 1 << 200))) == 1

    client.stores.scratch.flushall()
    with pytest.raises(GridLost):
        tree.near(Box(0, 0, 9, 9))


def test_a_viewer_fetches_only_what_it_sees_of_a_quadtree(pool):
    world = pool.create(replace(spec(b"3o!"), origin=two_soups(1, 3000)))
    pool.step(1)
    cells, size = engine_at(world, 1).board().cells, pool.runs.run().grid.layout.size
    for view in Viewport(5, 5, 160, 96), Viewport(-2560, -1535, 80, 48, 64):
        before = pool.stores.scratch.info()["total_net_output_bytes"]
        frame = Watcher(pool.stores, pool.head).frame(view)
        assert pool.stores.scratch.info()["total_net_output_bytes"] - before < size / 40
        assert np.allclose(frame.density_map, cells.density_map(view), 0.002)
