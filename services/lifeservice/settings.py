"""Where the service is and how large things may be: arguments first, then the environment."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path

from lifecore.errors import BadInput
from lifecore.life.limits import Limits
from lifecore.quantities import parse_count, parse_seconds
from lifecore.text import quote
from lifeservice.last_seen import home_folder

_CAPS: ContextVar[dict[str, int] | None] = ContextVar("caps", default=None)


@dataclass(frozen=True)
class Settings:
    """Where the servers are. With no `url`, the private service under `home` is used."""

    url: str | None
    scratch_url: str | None
    home: Path

    @staticmethod
    def resolve(
        url: str | None = None, scratch_url: str | None = None, home: str | Path | None = None
    ) -> "Settings":
        """Return the settings, taking what is not given from the environment."""
        url = url or os.environ.get("LIFECTL_URL") or None
        scratch_url = scratch_url or os.environ.get("LIFECTL_SCRATCH_URL") or None
        if scratch_url and not url:
            raise BadInput("A scratch server needs a log server. Give --url too, or neither.")
        return Settings(url, scratch_url, Path(home_folder(home)))

    def environment(self) -> dict[str, str]:
        """Return a child's environment, with the URLs: anyone can read a process's arguments."""
        return os.environ | {
            "LIFECTL_URL": self.url or "",
            "LIFECTL_SCRATCH_URL": self.scratch_url or "",
            "LIFECTL_HOME": str(self.home),
        }


@cache
def usable_cores() -> int:
    """Return how many cores this process may use, by its affinity and its container's quota."""
    from loky import cpu_count

    return int(cpu_count())


def idle_seconds() -> float:
    """Return how long the private service stays up with nothing to do."""
    return parse_seconds(os.environ.get("LIFECTL_IDLE") or "30m", "LIFECTL_IDLE")


def required_replicas(default: int = 0) -> int:
    """Return how many replicas of the log must hold a write before it is acknowledged."""
    text = os.environ.get("LIFECTL_REPLICAS", "").strip() or str(default)
    if not re.fullmatch("[0-9]{1,3}", text):
        raise BadInput(
            f"LIFECTL_REPLICAS is {quote(text)}, which is not a number of replicas. "
            "Set it to how many must hold each write, such as 1, or to 0 to wait for none."
        )
    return int(text)


def limits() -> Limits:
    """Return the limits, each of which the variable `LIFECTL_<FIELD>` overrides."""
    variables = {field.name: f"LIFECTL_{field.name.upper()}" for field in fields(Limits)}
    given = Limits(
        **{
            field: parse_count(os.environ[variable], variable)
            for field, variable in variables.items()
            if os.environ.get(variable)
        }
    )
    caps = _CAPS.get() or {}
    return replace(given, **{field: min(getattr(given, field), cap) for field, cap in caps.items()})


@contextmanager
def untrusted(**caps: int) -> Iterator[None]:
    """Serve a network request: no rule is read from a path, and those limits are capped."""
    token = _CAPS.set(caps)
    try:
        yield
    finally:
        _CAPS.reset(token)


def is_untrusted() -> bool:
    return _CAPS.get() is not None
