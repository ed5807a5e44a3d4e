"""The cache of machine code: the only files that the core reads or writes.

A file is named by a hash of all that its code depends on, so any number of versions, CPUs and
processes can share the folder. It appears whole or not at all, and starts with a checksum.
"""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

_MOST_FILES = 4000  # Each rule adds a few, of about 10 kB.
_SUFFIX = ".code"
_CHECKSUM_BYTES = 32
_UNUSABLE = (OSError, RuntimeError)  # The second is for a user with no home folder.
_COMPILER = ("compiler", "functions", "loading", "writing")


def read(key: str) -> bytes | None:
    """Return what was kept under the key, or None if it is missing or damaged."""
    try:
        with (_folder() / (key + _SUFFIX)).open("rb") as file:
            # It will be run, so one that another user put in a shared folder is not trusted.
            if os.fstat(file.fileno()).st_uid not in (0, os.getuid()):
                return None
            checksum, contents = file.read(_CHECKSUM_BYTES), file.read()
    except _UNUSABLE:
        return None
    return contents if checksum == _checksum(key, contents) else None


def write(key: str, contents: bytes) -> None:
    """Keep the contents if the folder allows it. If not, each process compiles for itself."""
    import tempfile

    with suppress(*_UNUSABLE):
        folder = _folder()
        folder.mkdir(0o700, parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(_SUFFIX, "partial-", folder)
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(_checksum(key, contents) + contents)
            Path(name).replace(folder / (key + _SUFFIX))
        finally:
            Path(name).unlink(missing_ok=True)
        _remove_oldest(folder)


def numba_settings() -> dict[str, str]:
    """Return the variables in the environment that may change what Numba compiles."""
    return {
        name: value
        for name, value in sorted(os.environ.items())
        if name.startswith("NUMBA_") and name not in ("NUMBA_CACHE_DIR", "NUMBA_NUM_THREADS")
    }


@cache
def compiler_version() -> str:
    """Return a hash of Python's version, Numba's and our compiler's, and import neither."""
    numba = find_spec("numba")
    files = [Path(__file__).with_name(f"{name}.py") for name in _COMPILER]
    if numba and numba.origin:
        files.append(Path(numba.origin).with_name("_version.py"))
    version = hashlib.sha256(f"{sys.implementation.cache_tag}{sys.abiflags}".encode())
    for file in files:
        with suppress(OSError):
            version.update(file.read_bytes())
    return version.hexdigest()


def _folder() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen) / "lifectl" if chosen else user_cache_path("lifectl") / "compiled"


def _checksum(key: str, contents: bytes) -> bytes:
    return hashlib.sha256(key.encode() + contents).digest()


def _remove_oldest(folder: Path) -> None:
    files = list(folder.glob("*" + _SUFFIX))
    if len(files) > _MOST_FILES:
        files.sort(key=lambda file: file.stat().st_atime)
        for file in files[: _MOST_FILES // 4]:
            file.unlink(missing_ok=True)
