"""Soups made from the SHA-256 of a seed, with Catagolue's symmetries, as apgsearch makes them."""

from hashlib import sha256
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecore.errors import BadInput
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.rules.block import (
    FLIP_X,
    FLIP_Y,
    ROTATE_90,
    ROTATE_180,
    TRANSPOSE,
    Symmetry,
)
from lifecore.life.rules.rule import Rule
from lifecore.text import quote

SIDE = 16
_ANTITRANSPOSE = (0, -1, -1, 0)


class _Layout(NamedTuple):
    """A soup's size, and the symmetries that generate its own. A side of 31 has a middle line."""

    width: int
    height: int
    generators: tuple[Symmetry, ...]


_LAYOUTS = {
    "C1": _Layout(16, 16, ()),
    "C2_1": _Layout(31, 31, (ROTATE_180,)),
    "C2_2": _Layout(32, 31, (ROTATE_180,)),
    "C2_4": _Layout(32, 32, (ROTATE_180,)),
    "C4_1": _Layout(31, 31, (ROTATE_90,)),
    "C4_4": _Layout(32, 32, (ROTATE_90,)),
    "D2_+1": _Layout(16, 31, (FLIP_Y,)),
    "D2_+2": _Layout(16, 32, (FLIP_Y,)),
    "D2_x": _Layout(16, 16, (_ANTITRANSPOSE,)),
    "D4_+1": _Layout(31, 31, (FLIP_X, FLIP_Y)),
    "D4_+2": _Layout(32, 31, (FLIP_X, FLIP_Y)),
    "D4_+4": _Layout(32, 32, (FLIP_X, FLIP_Y)),
    "D4_x1": _Layout(31, 31, (_ANTITRANSPOSE, TRANSPOSE)),
    "D4_x4": _Layout(32, 32, (_ANTITRANSPOSE, TRANSPOSE)),
    "D8_1": _Layout(31, 31, (_ANTITRANSPOSE, FLIP_X)),
    "D8_4": _Layout(32, 32, (_ANTITRANSPOSE, FLIP_X)),
}
_ON_OR_ABOVE_DIAGONAL = np.triu(np.ones((SIDE, SIDE), bool))


def check_symmetry(symmetry: str, rule: Rule | None = None) -> None:
    """Refuse a symmetry that is unknown, or that the rule would not keep."""
    if symmetry not in _LAYOUTS:
        raise BadInput(f"{quote(symmetry)} is not a symmetry. Choose from: {', '.join(_LAYOUTS)}.")
    if rule is not None:
        kept = [name for name, each in _LAYOUTS.items() if {*each.generators} <= {*rule.symmetries}]
        if symmetry not in kept:
            raise BadInput(f"{rule} lacks the symmetry {symmetry}. Choose from: {', '.join(kept)}.")


def hashsoup(seed: str, symmetry: str = "C1") -> Bitmap:
    return Bitmap.from_array(hashsoups([seed], symmetry)[0])


def hashsoups(seeds: list[str], symmetry: str) -> NDArray[np.bool_]:
    """Return the soup of each seed, rows by columns."""
    check_symmetry(symmetry)
    digests = b"".join(sha256(seed.encode(errors="surrogateescape")).digest() for seed in seeds)
    bits = np.unpackbits(np.frombuffer(digests, np.uint8)).reshape(-1, SIDE, SIDE).view(bool)
    if symmetry == "C1":
        return bits
    width, height, generators = _LAYOUTS[symmetry]
    turned = bits.swapaxes(1, 2)
    # `first` fills the bottom left and top right quarters, and `second` the other two.
    first, second = bits, turned if ROTATE_90 in generators else bits
    if symmetry == "C2_2":  # Catagolue's seeds that begin with l_ were made without the turn.
        first = np.where(
            np.array([seed[:2] == "l_" for seed in seeds])[:, None, None], bits, turned
        )
    if _ANTITRANSPOSE in generators:
        first = np.where(_ON_OR_ABOVE_DIAGONAL, bits, turned)
        second = np.where(_ON_OR_ABOVE_DIAGONAL, turned, bits) if TRANSPOSE in generators else first
    soups = np.zeros((len(seeds), height, width), bool)
    soups[:, -SIDE:, :SIDE] = first[:, :, ::-1]
    if height > SIDE and generators != (ROTATE_180,):
        soups[:, :SIDE, :SIDE] |= second[:, ::-1, ::-1]
    return soups | soups[:, ::-1, ::-1] if width > SIDE else soups
