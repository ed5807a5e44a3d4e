"""The screen's thread: it hands input to the playback thread, and draws its latest frame."""

from contextlib import redirect_stderr

from lifectl.common.screen import Keyboard, Screen
from lifectl.life.drawing.camera import Camera
from lifectl.life.viewer.controls import Controls
from lifectl.life.viewer.layout import Layout
from lifectl.life.viewer.playback import Playback
from lifectl.life.viewer.source import Source

_IDLE_SECONDS = 0.2  # A frame or a key ends the wait, so this is only for a resize or a note.


def view(source: Source, title: str, playing: bool) -> Playback:
    """Run the viewer until the user quits. Playback may still be ending its last move."""
    keyboard, screen = Keyboard(), Screen(mouse=True)
    layout = Layout(screen, title)
    playback = Playback(source, Camera(*layout.picture_size()), playing, keyboard.wake)
    controls = Controls(playback)
    with playback, keyboard.unbuffered(), screen.fullscreen(), redirect_stderr(layout.notes):
        while not playback.failure:
            layout.draw(playback, controls)
            for event in keyboard.events(_IDLE_SECONDS):
                controls.handle(event)
                if controls.has_quit:
                    return playback
        raise playback.failure
