import pytest

from lifecore.life.cells.geometry import Box
from lifeservice.simulations.worlds.stepping.block_planning import choose_blocks
from lifeservice.simulations.worlds.stepping.geometry import Geometry

HUGE = Geometry(Box.centred(65536, 65536))


def alike(count, speed=100e9):
    return {f"w{number}": speed for number in range(count)}


def shape(blocks):
    return blocks.across, blocks.down


@pytest.mark.parametrize(
    ("topology", "workers", "expected"),
    [
        (HUGE, 64, (8, 8)),
        (Geometry(Box.centred(16384, 16384)), 16, (4, 4)),
        (Geometry(Box.centred(4096, 65536)), 16, (1, 16)),
        (Geometry(Box.centred(16383, 16384), wraps=True), 16, (1, 16)),
    ],
)
def test_blocks_are_near_square_where_they_can_be(topology, workers, expected):
    assert shape(choose_blocks(topology, alike(workers), None)) == expected


@pytest.mark.parametrize(
    ("topology", "workers"), [(Geometry(Box.centred(8192, 8192)), 3), (HUGE, 7)]
)
def test_there_are_no_blocks_for_few_workers_or_too_large_for_a_worker(topology, workers):
    assert choose_blocks(topology, alike(workers), None) is None


def test_slow_workers_share_a_lower_row_and_a_very_slow_one_is_left_out():
    speeds = {"a": 50e9, "b": 100e9, "c": 50e9, "d": 100e9, "e": 1e9}
    blocks = choose_blocks(Geometry(Box.centred(32768, 8192)), speeds, None)
    assert blocks.workers == ("b", "d", "a", "c")
    assert blocks.cuts[1] / blocks.cuts[2] == pytest.approx(2 / 3, abs=0.02)


def test_blocks_stay_put_unless_moving_gains_much():
    speeds = alike(64)
    last = choose_blocks(HUGE, speeds, None)
    assert choose_blocks(HUGE, speeds | {"w9": 98e9}, last) is last
    assert choose_blocks(HUGE, speeds | {"w9": 50e9}, last) is not last
    del speeds["w9"]
    assert "w9" not in choose_blocks(HUGE, speeds, last).workers


@pytest.mark.parametrize("speed", [50e9, 100e9, 300e9])
def test_blocks_move_to_a_width_that_the_kernel_need_not_pad(speed):
    padded = choose_blocks(HUGE, alike(63, speed), None)
    assert len(padded.tasks) == 63
    assert shape(choose_blocks(HUGE, alike(64, speed), padded)) == (8, 8)
