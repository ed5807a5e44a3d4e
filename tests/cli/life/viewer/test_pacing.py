from lifectl.life.viewer.pacing import Pacer


class Play:
    """A pace with a clock of its own, and a source whose moves take the time we say."""

    def __init__(self, doublings, seconds_a_generation):
        self.now, self.strides, self.cost = 0.0, [], seconds_a_generation
        self.pacer = Pacer(lambda: self.now)
        self.pacer.change(doublings)

    def run(self, seconds):
        while self.now < seconds:
            stride = self.pacer.take()
            self.strides.append(stride)
            self.now += stride * self.cost
            self.pacer.record(stride, stride * self.cost)
            self.now += self.pacer.wait()
        return self


def test_at_first_every_generation_gets_a_frame_32_times_a_second():
    play = Play(0, 0.001).run(10)
    assert play.strides == [1] * 320
    assert play.pacer.achieved is None and not play.pacer.is_saturated


def test_a_higher_speed_takes_longer_strides_and_no_more_frames():
    play = Play(10, 1e-9).run(10)
    assert set(play.strides[20:]) == {1024}
    assert abs(sum(play.strides) - 327_680) <= 1024


def test_a_speed_out_of_reach_never_keeps_keys_waiting_and_is_reported():
    play = Play(100, 0.001).run(10)
    assert max(play.strides) == 256
    assert round(play.pacer.achieved) == 1000 and play.pacer.is_saturated


def test_slower_starts_from_the_speed_that_was_reached():
    pacer = Play(100, 0.001).run(10).pacer
    pacer.change(-1)
    assert pacer.speed == 512


def test_the_slowest_speed_is_one_generation_a_second():
    assert Play(-20, 0).run(5).strides == [1] * 5
