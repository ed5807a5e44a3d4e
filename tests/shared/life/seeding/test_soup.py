import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lifecore.errors import BadInput
from lifecore.life.cells.digest import as_hex
from lifecore.life.cells.geometry import Box
from lifecore.life.seeding.noise import draw
from lifecore.life.seeding.soup import soup
from tests.shared.life.grids import sides


def test_the_noise_is_splitmix64():
    first = draw(np.zeros(1, np.uint64), np.arange(2, dtype=np.uint64))
    assert first.tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


@pytest.mark.parametrize(
    ("density", "seed", "digest"),
    [
        (0.35, 1, "61ed690f9b327a77"),
        (0.5, 0, "2a26eb3839d939d8"),
        (0.001, 2**64 - 1, "04a99d87cfd3d59b"),
    ],
)
def test_a_seed_gives_the_same_soup_for_ever(density, seed, digest):
    assert as_hex(soup(Box.centred(300, 200), density, seed).digest()) == digest


@given(sides(3000), st.integers(1, 900), st.floats(0, 1), st.integers(0, 2**64 - 1), st.data())
def test_a_band_made_alone_equals_those_rows_of_the_whole(width, height, density, seed, data):
    box = Box.centred(width, height)
    start = data.draw(st.integers(0, height))
    rows = range(start, data.draw(st.integers(start, height)))
    band = soup(box, density, seed, rows)
    assert band.box == Box(box.left, box.top + start, width, len(rows))
    assert np.array_equal(band.words, soup(box, density, seed).words[start : rows.stop])


@pytest.mark.parametrize("density", [0, 1e-5, 0.01, 0.35, 0.5, 0.999, 1])
def test_the_share_alive_is_the_density(density):
    box = Box(0, 0, 4001, 4000)
    deviation = (box.area * density * (1 - density)) ** 0.5
    assert abs(soup(box, density, 3).population() - box.area * density) <= 4 * deviation


def test_cells_are_independent_of_their_neighbours_and_of_the_next_seed():
    alive, other = (soup(Box(0, 0, 1024, 1024), 0.35, seed).to_array() for seed in (1, 2))
    shifts = [(0, 1), (1, 0), (1, 1), (0, 64), (1, -64)]
    for unrelated in [other, *(np.roll(alive, shift, (0, 1)) for shift in shifts)]:
        assert (alive & unrelated).mean() == pytest.approx(0.35**2, abs=0.002)


@pytest.mark.parametrize(
    ("density", "seed"), [(-0.1, 1), (35, 1), (float("nan"), 1), (0.5, -1), (0.5, 2**64)]
)
def test_an_impossible_density_or_seed_is_refused(density, seed):
    with pytest.raises(BadInput, match="from 0 to"):
        soup(Box(0, 0, 8, 8), density, seed)
