from zlib import crc32

import numpy as np
import pytest

from lifecore.errors import BadInput
from lifecore.life.rules.text import parse_rule
from lifecore.life.seeding.hashsoup import check_symmetry, hashsoup

# Checksums of the cells that python-lifelib 2.5.6 gives for the seeds lifectl_0 and l_a0.
LIFELIB = {
    "C2_1": [1491028677, 2497253016],
    "C2_2": [502742595, 461391676],
    "C2_4": [281310854, 2878924152],
    "C4_1": [3514047434, 2006398433],
    "C4_4": [2090567004, 3160067303],
    "D2_+1": [3181792363, 1670919080],
    "D2_+2": [2111415134, 1267723526],
    "D2_x": [2731773639, 724295297],
    "D4_+1": [2133963773, 4137435770],
    "D4_+2": [3821614983, 3728919840],
    "D4_+4": [1255199036, 1346238282],
    "D4_x1": [325213565, 1747020165],
    "D4_x4": [1611443046, 358492512],
    "D8_1": [3804028782, 26037895],
    "D8_4": [273544822, 2928997626],
}


def test_a_soup_is_its_seed_s_hash_row_by_row():
    assert (
        "".join(".o"[int(cell)] for cell in hashsoup("lifectl_0").to_array()[0])
        == ".........oo...oo"
    )


@pytest.mark.parametrize("symmetry", LIFELIB)
def test_a_symmetric_soup_is_lifelib_s(symmetry):
    for seed, checksum in zip(("lifectl_0", "l_a0"), LIFELIB[symmetry], strict=True):
        cells = np.argwhere(hashsoup(seed, symmetry).to_array().T)
        assert crc32(repr([*map(tuple, (cells - cells.min(0)).tolist())]).encode()) == checksum


def test_a_symmetry_that_is_unknown_or_that_the_rule_lacks_is_refused():
    with pytest.raises(BadInput, match="Choose from: C1, C2_1"):
        hashsoup("a", "C3")
    with pytest.raises(BadInput, match="lacks the symmetry C4_1"):
        check_symmetry("C4_1", parse_rule("B2/S34H")[0])
