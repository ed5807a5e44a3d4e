"""The files that users name, where `-` is stdin or stdout."""

import sys
from collections.abc import Iterable
from pathlib import Path

from lifeservice import files


def read_input(name: str, limit: int) -> bytes:
    """Read at most one byte past `limit`: enough for the caller to refuse an endless input."""
    if name != "-":
        return files.read_file(Path(name), limit)
    try:
        return sys.stdin.buffer.read(limit + 1)
    except (OSError, ValueError) as error:
        raise files.unusable("read", name, error) from None


def check_writable(name: str) -> None:
    if name != "-":
        files.check_writable(name)


def write_output(name: str, chunks: Iterable[bytes]) -> None:
    if name == "-":
        sys.stdout.buffer.writelines(chunks)
    else:
        files.write_file(name, chunks)
