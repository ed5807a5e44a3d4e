"""Random cells from a seed. The same seed gives the same soup in every release."""

import numpy as np

from lifecore.errors import BadInput
from lifecore.life.cells.bitmap import Bitmap, Words
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.multistate import from_planes
from lifecore.life.cells.protocol import Cells
from lifecore.life.seeding.noise import draw, key_for

_STREAM = 0  # Sets soups apart from reseeding, which may have the same seed.
_STATES_STREAM = 2
_CHUNK_WORDS = 1 << 14
_DENSE_ROUNDS = 8  # By then four words in five have every cell decided.


def soup(box: Box, density: float, seed: int, rows: range | None = None) -> Bitmap:
    """Return `box` with each cell alive by chance `density`, or only its `rows`, from 0.

    A cell depends on the seed and on its place counted from the box's top left corner.
    """
    if not 0 <= density <= 1:
        raise BadInput(f"The density is {density}, but must be from 0 to 1, such as 0.35.")
    if not 0 <= seed < 2**64:
        raise BadInput("The seed must be a whole number from 0 to 2^64-1.")
    rows = range(box.height) if rows is None else rows
    band = Bitmap.empty(box.band(rows))
    key = key_for(_STREAM, seed)
    for top, left, words in band.chunks(_CHUNK_WORDS):
        ys = np.arange(len(words), dtype=np.uint64) + np.uint64(rows.start + top)
        xs = np.arange(words.shape[1], dtype=np.uint64) + np.uint64(left)
        keys = draw(draw(key, ys)[:, np.newaxis], xs)
        words[:] = _below(int(density * 2**64), keys.reshape(-1)).reshape(words.shape)
    band.clear_padding()
    return band


def soup_of_states(box: Box, density: float, seed: int, states: int) -> Cells:
    """Return the same live cells as `soup`, each in any state but 0 with equal chance."""
    alive, key = soup(box, density, seed), key_for(_STATES_STREAM, seed)
    planes = [Bitmap.empty(box) for _ in range((states - 1).bit_length())]
    for top, left, words in alive.chunks(_CHUNK_WORDS // 64):
        ys = np.arange(top, top + len(words), dtype=np.uint64)
        xs = np.arange(64 * left, 64 * (left + words.shape[1]), dtype=np.uint64)
        chosen = (draw(draw(key, ys)[:, np.newaxis], xs) % np.uint64(states - 1)).astype(
            np.uint8
        ) + 1
        for digit, plane in enumerate(planes):
            bits = np.packbits(chosen & 1 << digit, axis=1, bitorder="little").view(np.uint64)
            plane.words[top : top + len(words), left : left + words.shape[1]] = bits & words
    return from_planes(planes)


def _below(threshold: int, keys: Words) -> Words:
    """Return, for each bit of each word, whether a random 64-bit number is below `threshold`.

    The numbers are drawn a binary digit at a time, highest first, for 64 cells at once. A cell is
    decided at the first digit that differs from the threshold's, so few digits are ever drawn.
    """
    tied = np.full_like(keys, 2**64 - 1)
    if threshold == 2**64:
        return tied
    alive = np.zeros_like(keys)
    places: slice | np.ndarray = slice(None)
    for digit in range(64):
        if not (threshold % 2 ** (64 - digit) and len(tied)):
            break
        differs = draw(keys, digit)
        differs &= tied
        tied ^= differs
        if threshold >> 63 - digit & 1:
            alive[places] |= differs
        if digit >= _DENSE_ROUNDS - 1 and digit % 2:
            still = np.flatnonzero(tied != 0)
            keys, tied = keys[still], tied[still]
            places = still if isinstance(places, slice) else places[still]
    return alive
