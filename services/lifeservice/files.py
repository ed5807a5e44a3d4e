"""Reading and writing the files that users name."""

import os
from collections.abc import Iterable
from pathlib import Path

from lifecore.errors import BadInput, NoSuchFile
from lifecore.text import quote


def read_file(path: Path, limit: int) -> bytes:
    """Read at most one byte past `limit`: enough for the caller to refuse an endless input."""
    try:
        with path.expanduser().open("rb") as file:
            return file.read(limit + 1)
    except (OSError, ValueError, RuntimeError) as error:
        raise unusable("read", path, error) from None


def check_writable(name: str | Path) -> None:
    """Refuse a path that cannot be written, before any work is done for it."""
    path = Path(name)
    if path.is_dir() or not os.access(path.absolute().parent, os.W_OK):
        raise BadInput(
            f"{quote(str(name), 200)} cannot be written. Name a file in a folder you can write to."
        )


def write_file(name: str | Path, chunks: Iterable[bytes]) -> None:
    """Write the whole file or none of it: an older one stays until the new one is complete."""
    path = Path(os.path.realpath(name))
    is_device = path.exists() and not path.is_file()
    draft = path if is_device else path.with_name(f".lifectl-{os.urandom(6).hex()}.part")
    try:
        with draft.open("wb") as file:
            file.writelines(chunks)
            if not is_device:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise unusable("written", name, error) from None
    finally:
        if not is_device:
            draft.unlink(missing_ok=True)


def unusable(verb: str, name: str | Path, error: Exception) -> BadInput:
    cause = error.strerror if isinstance(error, OSError) else error
    kind = NoSuchFile if isinstance(error, FileNotFoundError) else BadInput
    return kind(f"{quote(str(name), 200)} cannot be {verb}: {cause}. Check the path.")
