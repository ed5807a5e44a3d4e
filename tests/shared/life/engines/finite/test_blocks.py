from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lifecore.life.cells.geometry import Box, Topology
from lifecore.life.engines import reference
from lifecore.life.engines.finite.blocks import Block
from lifecore.life.rules.rule import LIFE
from tests.shared.life.grids import filling, random_cells, rules, seeds, sides


def divided(topology, xs, ys):
    grid = topology.box
    return [
        Box(grid.left + left, grid.top + top, right - left, bottom - top)
        for top, bottom in pairwise(sorted({0, *ys, grid.height}))
        for left, right in pairwise(sorted({0, *xs, grid.width}))
    ]


@given(
    sides(400) | st.sampled_from([128, 192, 320]),
    sides(90),
    st.booleans(),
    st.lists(st.integers(1, 140), min_size=1, max_size=3),
    rules,
    seeds,
    st.data(),
)
def test_blocks_that_exchange_halos_give_what_the_whole_grid_does(
    width, height, wraps, intervals, rule, seed, data
):
    topology, alive = Topology(width, height, wraps), random_cells(width, height, seed)
    xs = [x for x in range(64, width, 64) if not (wraps and width % 64)]
    xs = [x for x in xs if data.draw(st.booleans())]
    boxes = divided(topology, xs, data.draw(st.sets(st.integers(0, height), max_size=3)))
    blocks = [Block(rule, topology, boxes, index, max(intervals)) for index in range(len(boxes))]
    for block in blocks:
        block.cells.words[:] = filling(topology, alive).window(block.cells.box).words

    for generations in intervals:
        for receiver, id, border in [each for block in blocks for each in block.borders()]:
            blocks[receiver].accept(id, border)
        for block in blocks:
            assert not block.wanted
            block.advance(generations)
        for _ in range(generations):
            alive = reference.step(alive, rule, wrap_x=wraps, wrap_y=wraps)
    for block in blocks:
        assert np.array_equal(
            block.cells.words, filling(topology, alive).window(block.cells.box).words
        )


def test_a_block_sends_its_neighbours_their_halos_and_no_more():
    topology = Topology(1536, 1536)
    block = Block(LIFE, topology, divided(topology, [512, 1024], [512, 1024]), 4, 64)
    corner, side = 64 * 64 // 8, 64 * 512 // 8
    sent = {receiver: len(border) for receiver, _, border in block.borders()}
    assert sent == dict.fromkeys([0, 2, 6, 8], corner) | dict.fromkeys([1, 3, 5, 7], side)
    assert {sender for sender, _ in block.wanted} == sent.keys()
