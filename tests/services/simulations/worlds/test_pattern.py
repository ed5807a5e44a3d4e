"""`Pattern`, which needs no server."""

import copy
import io
import pickle

import numpy as np
import pytest
from PIL import Image

from lifeservice import BadInput, Pattern

GLIDER = "bo$2bo$3o!"


def drawn(pattern):
    return " ".join("".join(".O"[int(cell)] for cell in row) for row in pattern.to_array())


def test_a_glider_knows_where_it_has_gone():
    glider = Pattern.load(GLIDER)
    far = glider.advance(4 * 10**20)
    assert (far.generation, far.population, far.box) == (4 * 10**20, 5, (10**20, 10**20, 3, 3))
    assert far == glider.shift(10**20, 10**20) != glider
    assert len({glider, far, far.shift(-(10**20), -(10**20))}) == 2
    assert (glider.generation, glider.box) == (0, (0, 0, 3, 3))


def test_turns_and_flips_keep_the_corner():
    shape = Pattern.load("3o$o!").shift(5, -7)
    assert drawn(shape.rotate(90)) == "OO .O .O"
    assert drawn(shape.flip("x")) == "OOO ..O"
    assert drawn(shape.flip("y")) == "O.. OOO"
    assert shape.rotate(-90) == shape.rotate(270)
    assert shape.rotate(90).box == (5, -7, 2, 3)


def test_operators_make_new_patterns():
    a, b = Pattern.load("3o!"), Pattern.load("3o!").shift(2, 0)
    assert [drawn(each) for each in (a | b, a & b, a ^ b, a - b)] == ["OOOOO", "O", "OO.OO", "OO"]
    assert (drawn(a), a.crop((1, 0, 9, 9)).box) == ("OOO", (1, 0, 2, 1))
    assert not a - a
    assert ((a - a).advance(9).box, (a - a).to_array().size) == ((0, 0, 0, 0), 0)
    assert (a | b.shift(10**30, 0)).population == 6


@pytest.mark.parametrize("extension", ["rle", "mc"])
@pytest.mark.parametrize("rule", ["B36/S23", "B2/S/3", "B3/S23:T30,20"])
def test_a_saved_pattern_comes_back_whole(tmp_path, extension, rule):
    pattern = Pattern.load("r-pentomino", rule=rule).shift(-3, 2).advance(5)
    pattern.save(path := tmp_path / f"p.{extension}")
    for source in (path, str(path), pattern.to_rle(), pattern):
        assert (again := Pattern.load(source), again.generation) == (pattern, 5)
    assert pickle.loads(pickle.dumps(pattern)) == copy.deepcopy(pattern) == pattern


def test_an_array_is_copied_and_keeps_its_states():
    array = np.array([[1, 2], [0, 2]], np.uint8)
    pattern = Pattern.load(array, rule="B2/S/3")
    array[:] = pattern.to_array()[:] = 0
    assert (pattern.states, pattern.to_array().tolist()) == (3, [[1, 2], [0, 2]])


def test_it_identifies_counts_and_draws_itself():
    assert Pattern.load(GLIDER).identify()["apgcode"] == "xq4_153"
    assert Pattern.load("r-pentomino").census()["lifespan"] == 1103
    assert Image.open(io.BytesIO(Pattern.load(GLIDER)._repr_png_())).format == "PNG"


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (lambda p: p.rotate(45), "multiple of 90"),
        (lambda p: p.flip("z"), '"x" or "y"'),
        (lambda p: p.advance(-1), "from 0"),
        (lambda p: p.shift(0.5, 0), "whole number"),
        (lambda p: p | Pattern.load(p, rule="HighLife"), "cannot be combined"),
        (lambda p: Pattern.load(p, size=(9, 9)).shift(4, 0), "outside the grid"),
        (lambda p: p.crop(None), "A box must be"),
        (lambda p: p.crop("0,0,2,2"), "A box must be"),
        (lambda p: p.save("-"), r"\.png or \.gif\.$"),
        (lambda p: p.save("a.rle", theme="light"), "for a picture"),
        (lambda p: p.save("a.png", cell_size=0), "^cell_size must be"),
        (lambda _: Pattern("glider"), "Pattern.load"),
        (lambda _: Pattern.load("glidder"), "glider"),
    ],
)
def test_bad_input_names_its_cause(action, words):
    with pytest.raises(BadInput, match=words):
        action(Pattern.load(GLIDER))


def test_it_cannot_be_changed():
    glider = Pattern.load(GLIDER)
    with pytest.raises(AttributeError, match="immutable"):
        glider.population = 3
    assert glider.population == 5
    with pytest.raises(AttributeError, match="immutable"):
        del glider.population


def test_a_rule_that_drops_cells_warns():
    with pytest.warns(UserWarning, match="B3/S23 lacks are dropped"):
        assert Pattern.load(Pattern.load("AB!", rule="/2/3"), rule="Life").population == 1


def test_numpy_takes_it_as_its_cells():
    assert np.asarray(Pattern.load("2o$o!"), int).tolist() == [[1, 1], [1, 0]]


def test_a_picture_takes_a_cell_size_and_a_theme(tmp_path):
    Pattern.load(GLIDER, size=(8, 6)).save(tmp_path / "a.png", cell_size=5, theme="light")
    with Image.open(tmp_path / "a.png") as image:
        assert (image.size, image.convert("RGB").getpixel((0, 0))) == ((40, 30), (255, 255, 255))
