"""Backups to and from users' files."""

import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from io import TextIOBase
from os import SEEK_END
from pathlib import Path
from typing import BinaryIO

from lifecore.errors import BadInput
from lifecore.text import quote
from lifeservice.files import check_writable, unusable, write_file
from lifeservice.runtime.waiting import OnProgress
from lifeservice.store.backup.check import check
from lifeservice.store.backup.records import Record, decode, encode
from lifeservice.store.backup.restore import restore
from lifeservice.store.backup.save import Backup
from lifeservice.store.log import Log
from lifeservice.store.records import Head, Json
from lifeservice.store.stores import Notify


def save(open_log: Callable[[], Log], file: str | Path | BinaryIO) -> Json:
    """Write a backup. The path is checked before the log is opened."""
    _check_type(file, "writelines")
    if isinstance(file, str | Path):
        check_writable(file)
    backup = Backup(open_log())
    if isinstance(file, str | Path):
        write_file(file, encode(backup.records()))
    else:
        file.writelines(encode(backup.records()))
    return _totals(backup.heads.values())


def load(
    open_log: Callable[[], Log],
    file: str | Path | BinaryIO,
    notify: Notify,
    on_progress: OnProgress | None,
) -> Json:
    """Restore a backup. The whole file is checked before the log is opened."""
    _check_type(file, "seekable")
    name = str(file) if isinstance(file, str | Path) else "-"
    with _rereadable(file, name) as source:
        start = source.tell()
        size = source.seek(0, SEEK_END) - start

        def read(unit: str) -> Iterator[Record]:
            source.seek(start)
            for record in decode(source):
                yield record
                if on_progress:
                    on_progress({"done": source.tell() - start, "total": size, "unit": unit})

        try:
            contents = check(read("bytes checked"))
        except ValueError as error:
            raise BadInput(
                f"{quote(name, 200)} is damaged, or is not a lifectl backup: {error}. "
                "Nothing was restored. Use another copy."
            ) from None
        restore(open_log(), contents, read("bytes restored"), notify)
    return _totals(contents.heads)


def _check_type(file: object, method: str) -> None:
    if isinstance(file, TextIOBase) or not (isinstance(file, str | Path) or hasattr(file, method)):
        raise BadInput(f"A backup needs a path or a binary file, not {type(file).__name__}.")


@contextmanager
def _rereadable(file: str | Path | BinaryIO, name: str) -> Iterator[BinaryIO]:
    """Open an input to be read twice. What comes down a pipe is kept in a temporary file."""
    with ExitStack() as stack:
        try:
            source = (
                stack.enter_context(Path(file).open("rb")) if isinstance(file, str | Path) else file
            )
            if not source.seekable():
                shutil.copyfileobj(source, source := stack.enter_context(tempfile.TemporaryFile()))
                source.seek(0)
        except (OSError, ValueError) as error:
            raise unusable("read", name, error) from None
        yield source


def _totals(heads: Collection[Head]) -> Json:
    return {"entities": len(heads), "events": sum(head.version for head in heads)}
