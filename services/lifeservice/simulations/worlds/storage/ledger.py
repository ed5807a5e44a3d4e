"""A world's run in Redis, with the notes that jobs add to its round. There are no locks.

Only two things can be done to it, each fenced by the run's token: replace the run, which clears
the notes, and add a note, which is never overwritten. So late and doubled jobs are harmless.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lifeservice.simulations.worlds.storage.run import Done, Run
from lifeservice.store.keys import PREFIX
from lifeservice.store.records import fresh_id
from lifeservice.store.server import Server

LIFETIME_SECONDS = 1800
_WATCH_SECONDS = 3

_SWAP, _NOTE = ((Path(__file__).parent / f"{name}.lua").read_text() for name in ("swap", "note"))

Release = Literal["lost", "late"]


class Claim(NamedTuple):
    part: int
    attempt: int
    worker: str
    time: float
    release: str | None
    """Why another worker may now have the part, if one may."""


@dataclass(frozen=True)
class Page:
    """A run and its notes, as they were at the server's time `now`."""

    run: Run
    notes: Mapping[str, bytes]
    now: float

    def claims(self, part: int) -> list[Claim]:
        found: list[Claim] = []
        while claim := self.notes.get(f"claim:{part}:{len(found)}"):
            worker, _, time = claim.decode().partition(" ")
            release = self.notes.get(f"release:{part}:{len(found)}", b"").decode()
            found.append(Claim(part, len(found), worker, float(time), release or None))
        return found

    def all_claims(self) -> list[Claim]:
        return [claim for part in self._parts for claim in self.claims(part)]

    def unfinished(self) -> list[int]:
        return [part for part in self._parts if f"done:{part}" not in self.notes]

    def free(self) -> list[int]:
        return [
            part for part in self.unfinished() if all(each.release for each in self.claims(part))
        ]

    def reports(self) -> list[Done]:
        notes = (self.notes.get(f"done:{part}") for part in self._parts)
        return [Done.model_validate_json(note) for note in notes if note]

    @property
    def _parts(self) -> range:
        return self.run.round.parts if self.run.round else range(0)


class Ledger:
    def __init__(self, scratch: Server, uid: str) -> None:
        self._scratch = scratch
        self._prefix = f"{PREFIX}world:{uid}:"
        self._key = self._prefix + "run"

    def grid_key(self, token: str) -> str:
        return f"{self._prefix}grid:{token}"

    def mailbox(self, token: str, leg: int, part: int) -> str:
        return f"{self._prefix}mail:{token}:{leg}:{part}"

    def read(self) -> Page | None:
        stored, (seconds, microseconds) = self._scratch.batch(
            lambda pipe: (pipe.hgetall(self._key), pipe.time())
        )
        notes = {name.decode(): note for name, note in stored.items()}
        run = _parse(notes.get("run"))
        return Page(run, notes, seconds + microseconds / 1e6) if run else None

    def run(self) -> Run | None:
        return _parse(self._scratch.hget(self._key, "run"))

    def is_current(self, token: str) -> bool:
        return self._scratch.hget(self._key, "token") == token.encode()

    def swap(
        self, old: Run | None, new: Run, *, keeper: str | None = None, token: str | None = None
    ) -> Page | None:
        """Replace `old`, if it is still there, and drop the grids that only it needed.

        `keeper` is a worker that takes the new round's first part, before anyone else can.
        """
        new = new.but(token=token or fresh_id())
        tokens = {old.token, old.grid.token} - {new.grid.token} if old else set()
        keys = [self._key, self.grid_key(new.grid.token), *map(self.grid_key, tokens)]
        arguments = (old.token if old else "", new.token, new.model_dump_json(), keeper or "")
        now: Any = self._scratch.eval(_SWAP, len(keys), *keys, *arguments, LIFETIME_SECONDS)
        if now is None:
            return None
        notes = {"claim:0:0": b"%b %b" % (keeper.encode(), now)} if keeper else {}
        return Page(new, notes, float(now))

    def claim(self, page: Page, part: int, worker: str) -> Page | None:
        name = f"claim:{part}:{len(page.claims(part))}"
        return self._note(page, name, f"{worker} {page.now}")

    def release(self, page: Page, claim: Claim, why: Release) -> Page | None:
        return self._note(page, f"release:{claim.part}:{claim.attempt}", why)

    def report(self, page: Page, part: int, done: Done) -> Page | None:
        return self._note(page, f"done:{part}", done.model_dump_json())

    def discard(self, token: str) -> None:
        """Remove what a late job wrote, unless it is the grid after all."""
        run = self.run()
        if run is None or token not in (run.token, run.grid.token):
            self._scratch.unlink(self.grid_key(token))

    def forget(self) -> None:
        if run := self.run():
            self._scratch.unlink(self._key, *map(self.grid_key, (run.token, run.grid.token)))

    def mark_watched(self) -> None:
        self._scratch.set(self._prefix + "watched", 1, ex=_WATCH_SECONDS)

    def is_watched(self) -> bool:
        return bool(self._scratch.exists(self._prefix + "watched"))

    def _note(self, page: Page, name: str, note: str) -> Page | None:
        """The page with every note so far, or None if the run has been replaced."""
        stored: Any = self._scratch.eval(_NOTE, 1, self._key, page.run.token, name, note)
        if stored is None:
            return None
        notes = dict(zip(map(bytes.decode, stored[::2]), stored[1::2], strict=True))
        return Page(page.run, notes, page.now)


def _parse(stored: Any) -> Run | None:
    return Run.model_validate_json(stored) if stored else None
