"""Noticing that a plug-in has been installed, upgraded or removed."""

import sys
from contextlib import suppress
from pathlib import Path

from lifeservice.runtime.registry import PROJECTIONS, SIMULATIONS, installed


class PlugInWatcher:
    """Looks at the folders on the import path, and reads the entry points once they are at rest."""

    def __init__(self) -> None:
        self._read_at = self._seen_at = _modification_times()
        self._releases = _releases()

    def names(self, group: str) -> list[str]:
        return [name for each, name in self._releases if each == group]

    def has_changed(self) -> bool:
        """Return whether the plug-ins differ from those of the last call that said so."""
        before, self._seen_at = self._seen_at, _modification_times()
        if self._seen_at != before or self._seen_at == self._read_at:
            return False
        self._read_at, known, self._releases = self._seen_at, self._releases, _releases()
        return self._releases != known


def _modification_times() -> dict[str, int]:
    times = {}
    for folder in sys.path:
        with suppress(OSError):
            times[folder] = Path(folder).stat().st_mtime_ns
    return times


def _releases() -> dict[tuple[str, str], object]:
    """Return what identifies each plug-in's code. RECORD has a hash of every installed file."""
    return {
        (group, name): (
            entry.value,
            entry.dist and (entry.dist.read_text("METADATA"), entry.dist.read_text("RECORD")),
        )
        for group in (SIMULATIONS, PROJECTIONS)
        for name, entry in installed(group).items()
    }
