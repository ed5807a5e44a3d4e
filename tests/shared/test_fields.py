"""A command's fields are parsed by its model's types."""

import pytest

from lifecore.decider import Frozen
from lifecore.errors import BadInput
from lifecore.fields import parse_fields


class Order(Frozen, frozen=True):
    count: int = 1
    weight: float = 0
    note: str = ""
    sizes: tuple[int, ...] = ()
    urgent: bool = False


def test_text_is_json_only_where_its_type_refuses_it():
    typed = {"count": "1e3", "note": "[1]", "sizes": "[1, 2]", "urgent": "true"}
    assert parse_fields(Order, typed) == Order(count=1000, note="[1]", sizes=(1, 2), urgent=True)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"count": "true"}, 'count cannot be "true"'),
        ({"count": "1.5"}, 'count cannot be "1.5"'),
        ({"weight": "nan"}, 'weight cannot be "nan"'),
        ({"sizes": '[1, "x"]'}, 'sizes.1 cannot be "x"'),
        ({"sizes": "[1]", "count": "x"}, '^count cannot be "x"[^=]*integer.$'),
        ({"note": "\udcff"}, "not UTF-8|note cannot be"),
    ],
)
def test_a_value_of_the_wrong_type_is_named(fields, cause):
    with pytest.raises(BadInput, match=cause):
        parse_fields(Order, fields)
