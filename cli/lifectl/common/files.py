"""Reading and writing the files that users name. `-` is stdin or stdout."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from lifecore.errors import BadInput
from lifecore.text import quote


def read_input(name: str | Path, limit: int) -> bytes:
    """Read at most one byte past `limit`: enough for the caller to refuse an endless input."""
    try:
        if name == "-":
            return sys.stdin.buffer.read(limit + 1)
        with Path(name).expanduser().open("rb") as file:
            return file.read(limit + 1)
    except (OSError, ValueError, RuntimeError) as error:
        raise _unusable("read", name, error) from None


def open_rereadable(name: str) -> BinaryIO:
    """Open an input that can be read twice. What comes down a pipe is kept in a temporary file."""
    import shutil
    import tempfile

    try:
        source = sys.stdin.buffer if name == "-" else Path(name).open("rb")  # noqa: SIM115
        if source.seekable():
            return source
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        shutil.copyfileobj(source, copy)
        copy.seek(0)
    except (OSError, ValueError) as error:
        raise _unusable("read", name, error) from None
    return copy


def check_writable(name: str) -> None:
    """Refuse a path that cannot be written, before any work is done for it."""
    path = Path(name)
    if name != "-" and (path.is_dir() or not os.access(path.absolute().parent, os.W_OK)):
        raise BadInput(
            f"{quote(name, 200)} cannot be written. Name a file in a folder you can write to."
        )


def write_output(name: str, chunks: Iterable[bytes]) -> None:
    """Write the whole file or none of it: an older one stays until the new one is complete."""
    if name == "-":
        sys.stdout.buffer.writelines(chunks)
        return
    path = Path(os.path.realpath(name))
    is_device = path.exists() and not path.is_file()
    draft = path if is_device else path.with_name(f".lifectl-{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.writelines(chunks)
            if not is_device:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise _unusable("written", name, error) from None
    finally:
        if not is_device:
            draft.unlink(missing_ok=True)


def _unusable(verb: str, name: str | Path, error: Exception) -> BadInput:
    cause = error.strerror if isinstance(error, OSError) else error
    return BadInput(f"{quote(str(name), 200)} cannot be {verb}: {cause}. Check the path.")
