import pytest

from tests.shared.life.formats.loading import GLIDER, load, points, refusal, shifted

BODY = "bo$2bo$3o!"


@pytest.mark.parametrize(
    ("text", "options", "corner"),
    [
        (f"x = 9, y = 9\n{BODY}", {}, (0, 0)),
        ("....\n..O\n...O\n.OOO", {}, (1, 1)),
        (f"#P 5 -7\nx = 3, y = 3\n{BODY}", {}, (5, -7)),
        (f"#R 5 -7\nx = 3, y = 3\n{BODY}", {"size": "20x20"}, (-1, -1)),
        (f"#CXRLE Pos=5,-7\nx = 3, y = 3\n{BODY}", {"size": "20x20"}, (5, -7)),
        ("#Life 1.05\n#P 5 -7\n.*\n..*\n***", {"size": "20x20"}, (5, -7)),
        (f"x = 10, y = 7\n{BODY}", {"size": "21x20"}, (-5, -3)),
        (f"x = 22, y = 7\n{BODY}", {"size": "21x20"}, (-10, -10)),
        (f"x = 0, y = 7\n{BODY}", {"size": "21x20"}, (-10, -10)),
        (f"x = 99, y = 7, rule = B3/S23:T0,8\n{BODY}", {}, (-49, -3)),
        (f"x = 99, y = 9, rule = B3/S23:T0,8\n{BODY}", {}, (0, -4)),
        ("$5bo$6bo$4b3o!", {"size": "3x3"}, (-1, -1)),
        (".....\n...O\n....O\n..OOO", {"size": "3x3"}, (-1, -1)),
        ("xq4_456", {"size": "8x8"}, (-1, -1)),
    ],
)
def test_a_pattern_goes_where_golly_puts_it(text, options, corner):
    assert points(load(text, **options).origin) == shifted(GLIDER, *corner)


def test_a_sparse_pattern_is_centred_without_being_expanded():
    spec = load(f"3o{10**9}$o!", rule="B3/S23:P9,0")
    assert points(spec.origin) == shifted({(0, 0), (1, 0), (2, 0), (0, 10**9)}, -1, -(10**9) // 2)


@pytest.mark.parametrize("options", [{"size": "2x9"}, {"size": "9x2"}, {"rule": "Life:T0,2"}])
def test_a_pattern_is_never_cropped_or_wrapped(options):
    assert "does not fit: it is 3x3" in refusal(BODY, **options)


@pytest.mark.parametrize(("corner", "size"), [("5,-7", "15x14"), ("-9,0", "18x5")])
def test_a_stated_position_outside_the_grid_is_refused_with_a_size_that_holds_it(corner, size):
    text = f"#CXRLE Pos={corner}\n{BODY}"
    assert f"--size {size} " in refusal(text, size="9x9")
    assert load(text, size=size).origin.population() == 5
