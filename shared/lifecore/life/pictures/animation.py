"""Generations as a looping GIF."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from PIL import GifImagePlugin

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import Box
from lifecore.life.formats.write import Output
from lifecore.life.limits import Limits
from lifecore.life.pictures.canvas import Canvas
from lifecore.life.pictures.framing import choose_shot
from lifecore.life.pictures.style import Style

_SIDE = 1024


def draw_gif(
    frames: Callable[[], Iterable[Board]], limits: Limits, style: Style, home: Box | None = None
) -> Output:
    """Draw the boards that `frames` yields. `home` is the box in which their pattern began.

    It is called twice, to choose the shot and to draw, so that only one board is held at a time.
    """
    shot = choose_shot(_counted(frames(), limits), style, home)
    canvas = Canvas.fitting(shot, style, limits, _SIDE)
    # Image.save would hold every frame uncompressed, and merge those that are equal.
    images = []
    for index, board in enumerate(_counted(frames(), limits)):
        image = canvas.draw(board, index)
        images.append(b"".join(GifImagePlugin.getdata(image)))
    header, _ = GifImagePlugin.getheader(image, info={"loop": 0})
    chunks = [*header]
    for index, data in enumerate(images[-_whole_loops(images) :]):
        chunks += _delay(index, style.fps), data
    return Output(iter([*chunks, b";"]), canvas.warnings())


def _counted(frames: Iterable[Board], limits: Limits) -> Iterator[Board]:
    count = 0
    for count, frame in enumerate(frames, 1):
        limits.check("max_frames", count, "The number of frames")
        yield frame
    if not count:
        raise BadInput("A GIF needs at least one frame. Choose a wider range of generations.")


def _whole_loops(images: Sequence[bytes]) -> int:
    """Return how many frames to keep: if they repeat, whole periods, or the loop would stutter."""
    count = len(images)
    period = next(each for each in range(1, count + 1) if images[each:] == images[: count - each])
    return count - count % period


def _delay(index: int, fps: float) -> bytes:
    """Return a frame's graphic control block. Delays are whole hundredths, right on average."""
    hundredths = round(100 * (index + 1) / fps) - round(100 * index / fps)
    return b"\x21\xf9\x04\x00" + hundredths.to_bytes(2, "little") + b"\x00\x00"
