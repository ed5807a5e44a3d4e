from hypothesis import given
from hypothesis import strategies as st

from lifecore.life.cells.geometry import Box
from lifecore.life.kernel.stepper import step
from lifecore.life.rules.rule import LIFE
from lifecore.life.seeding.soup import soup
from lifecore.world.borders import DeltaCodec

BOX = Box(0, 0, 512, 256)


def message_sizes(*borders):
    sender = DeltaCodec()
    return [len(sender.encode("north", cells.words.tobytes())) for cells in borders]


@given(st.lists(st.tuples(st.sampled_from("ab"), st.text("\0\1\3", min_size=6, max_size=6))))
def test_borders_that_share_a_codec_arrive_as_they_were_sent(borders):
    sender, receiver = DeltaCodec(), DeltaCodec()
    for name, text in borders:
        assert receiver.decode(name, sender.encode(name, text.encode())) == text.encode()


def test_an_old_soup_costs_a_tenth_of_the_bytes_after_its_first_exchange():
    old = step(soup(BOX, 0.35, 1), LIFE, 8192)
    first, second = message_sizes(old, step(old, LIFE, 256))
    assert second < first / 10


def test_a_border_that_has_changed_all_over_costs_no_more_than_on_its_own():
    before, after = soup(BOX, 0.03, 1), soup(BOX, 0.03, 2)
    assert message_sizes(before, after)[1:] == message_sizes(after)
