import pytest

from lifecore.life.limits import Limits
from lifectl.life.drawing.camera import Camera
from lifectl.life.drawing.frame import Stroke
from lifectl.life.viewer import timeline as timelines
from lifectl.life.viewer.local import LocalSource
from lifectl.life.viewer.playback import Playback
from lifectl.life.viewer.timeline import Timeline, size_of
from tests.cli.life.boards import board_of
from tests.support.processes import eventually


def playback_of(board, goal=None, until_stable=False, playing=True):
    source = LocalSource(Timeline(board, Limits(), 1), goal, until_stable)
    return Playback(source, Camera(80, 22), playing, wake=lambda: None)


def reaches(playback, generation):
    return eventually(lambda: playback.frame and playback.frame.generation == generation)


@pytest.fixture
def eager_checkpoints(monkeypatch):
    monkeypatch.setattr(timelines, "_LEAST_WORK_SECONDS", 0)
    monkeypatch.setattr(timelines, "_WORK_PER_COPY", 0)


@pytest.mark.parametrize("options", [{"reseed": True}, {"topology": "plane"}])
def test_going_back_gives_the_same_cells_as_the_first_time(eager_checkpoints, options):
    timeline, digests = Timeline(board_of(size="16x16", **options), Limits(), 1, budget=2000), []
    for generation in range(200):
        timeline.go_to(generation)
        digests.append(timeline.board().cells.digest())
    for generation in (198, 197, 60, 150, 0, 199):
        timeline.go_to(generation)
        assert timeline.board().cells.digest() == digests[generation]


def test_checkpoints_thin_out_with_age_inside_the_budget(eager_checkpoints):
    board = board_of(size="64x64")
    timeline = Timeline(board, Limits(), 1, budget=12 * size_of(board))
    for generation in range(1, 1001):
        timeline.go_to(generation)
    kept = sorted(timeline.checkpoints)
    assert len(kept) == 13 and kept[0] == 0 and kept[-2] >= 995
    assert any(200 < generation < 900 for generation in kept)


def test_play_goes_on_though_nobody_takes_the_frames_and_pauses_at_the_goal():
    with playback_of(board_of(), goal=500) as playback:
        playback.change_speed(+10)
        reaches(playback, 500)
        assert not playback.playing
        assert playback.frame.population == board_of(generations=500).cells.population()
        playback.step(+1)
        reaches(playback, 501)


def test_play_pauses_where_the_world_becomes_stable(capsys):
    with playback_of(board_of("3o!", size="8x8"), goal=100, until_stable=True) as playback:
        eventually(lambda: not playback.playing)
        reaches(playback, 2)
    assert "period 2" in capsys.readouterr().err


def test_there_is_no_going_back_before_the_first_generation(capsys):
    with playback_of(board_of("#CXRLE Gen=7\n3o!", size="8x8"), playing=False) as playback:
        playback.step(+2)
        reaches(playback, 9)
        playback.step(-5)
        reaches(playback, 7)
    assert "first generation" in capsys.readouterr().err


def test_the_camera_follows_a_spaceship_until_the_user_steers():
    with playback_of(board_of("bo$2bo$3o!"), playing=False) as playback:
        reaches(playback, 0)
        playback.step(+200)
        reaches(playback, 200)
        assert playback.frame.densities.sum() == 5
        playback.steer(lambda camera: camera.zoomed(-1))
        playback.step(+200)
        reaches(playback, 400)
        assert playback.frame.densities.sum() == 0
        playback.fit()
        eventually(lambda: playback.frame.densities.sum() == 5)


def test_quitting_abandons_a_long_move_and_keeps_the_generation_before_it():
    timeline = Timeline(board_of(size="256x256", reseed=True), Limits(), 1)
    with Playback(
        LocalSource(timeline, None, False), Camera(80, 22), False, lambda: None
    ) as playback:
        playback.step(+3)
        reaches(playback, 3)
        playback.step(10**15)
        eventually(lambda: playback.is_busy)
    assert playback.join(30)
    timeline.recover()
    assert timeline.generation == 3


def test_strokes_are_made_again_when_their_generation_is_reached(eager_checkpoints):
    timeline = Timeline(board_of("3o!"), Limits(), 1)

    def population_at(generation):
        timeline.go_to(generation)
        return timeline.board().cells.population()

    for generation, x in (0, 10), (10, 20), (30, 30):
        timeline.go_to(generation)
        timeline.edit(Stroke(((x, 0), (x + 1, 0), (x, 1), (x + 1, 1)), 1, (x, 0)))
    assert list(map(population_at, (99, 0, 9, 10, 29, 50))) == [15, 7, 7, 11, 11, 15]
    assert timeline.undo() and timeline.generation == 30 and population_at(99) == 11
    timeline.go_to(5)
    timeline.edit(Stroke(((10, 0), (11, 0), (10, 1)), 0, (0, 0)))
    assert list(map(population_at, (99, 4))) == [3, 7]
    assert timeline.undo() and timeline.undo() and not timeline.undo()
    assert list(map(population_at, (0, 99))) == [3, 3]


def test_a_long_way_to_a_generation_shows_frames_and_can_be_stopped(capsys):
    with playback_of(board_of(reseed=True), playing=False) as playback:
        playback.go_to(10**15)
        eventually(lambda: playback.frame and playback.frame.generation > 0)
        playback.stop_seeking()
        eventually(lambda: "Stopped on the way." in capsys.readouterr().err)
        playback.go_to(0)
        reaches(playback, 0)


def test_a_stroke_made_just_before_quitting_is_kept():
    timeline = Timeline(board_of("3o!", size="64x64", reseed=True), Limits(), 1)
    source = LocalSource(timeline, None, False)
    with Playback(source, Camera(80, 22), False, lambda: None) as playback:
        playback.step(10**15)
        playback.edit(Stroke(((9, 9),), 1, (9, 9)))
    assert playback.join(30)
    assert (timeline.generation, timeline.board().cells.population()) == (0, 4)


def test_a_world_that_grows_too_large_stays_open(capsys):
    timeline = Timeline(board_of("2o$bo$3bo!", rule="B2/S"), Limits(hashlife_bytes=1 << 22), 1)
    source = LocalSource(timeline, None, False)
    with Playback(source, Camera(80, 22), False, lambda: None) as playback:
        playback.step(10**9)
        eventually(lambda: "LIFECTL_HASHLIFE_BYTES" in capsys.readouterr().err, seconds=60)
        playback.step(+1)
        reaches(playback, 1)


def test_a_relative_jump_counts_from_the_moves_before_it_though_none_is_shown_yet():
    playback = playback_of(board_of("3o!", size="8x8"), playing=False)
    playback.step(+7)
    playback.go_to(-3, relative=True)
    with playback:
        reaches(playback, 4)
