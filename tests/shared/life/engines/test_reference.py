import numpy as np

from lifecore.life.engines import reference
from lifecore.life.rules.rule import LIFE
from tests.shared.life.grids import drawn, rule


def test_a_glider_moves_one_cell_diagonally_in_four_generations():
    glider = drawn(".O.. ..O. OOO. ....")
    assert np.array_equal(reference.step(glider, LIFE, 4), drawn(".... ..O. ...O .OOO"))


def test_each_axis_wraps_only_if_asked():
    blinker = drawn("OO..O ..... ..... .....")
    assert not reference.step(blinker, LIFE, wrap_y=True).any()
    assert np.array_equal(
        reference.step(blinker, LIFE, wrap_x=True), drawn("O.... O.... ..... .....")
    )
    torus = reference.step(blinker, LIFE, wrap_x=True, wrap_y=True)
    assert np.array_equal(torus, drawn("O.... O.... ..... O...."))


def test_on_a_tiny_torus_a_cell_counts_once_for_each_place_it_fills():
    torus = {"wrap_x": True, "wrap_y": True}
    assert reference.step(drawn("O"), rule("", "8"), **torus).all()
    assert np.array_equal(reference.step(drawn("O. .."), rule("4", "0"), **torus), drawn("O. .O"))


def test_birth_on_zero_fills_an_empty_grid_but_not_the_space_around_it():
    assert np.array_equal(
        reference.step(drawn("... ... ..."), rule("0", "3"), 2), drawn("O.O ... O.O")
    )
