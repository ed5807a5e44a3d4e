"""The entry point."""

import gc
import io
import os
import sys

TYPE_CHECKING = False  # `pet prompt` has no time to import `typing`.
if TYPE_CHECKING:
    from typing import NoReturn


def main() -> "NoReturn":
    # Start-up is mostly imports, which make many objects and no garbage.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a pool it never uses.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # It would scan every package.
    _prepare_streams()
    try:
        status = _run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    try:
        for stream in (sys.stdout, sys.stderr):
            try:  # noqa: SIM105 (nor `contextlib`)
                stream.flush()
            except (OSError, ValueError):
                pass
    finally:
        # Tearing the interpreter down would add a tenth to a short command's time.
        os._exit(status)


def _run(arguments: list[str]) -> int:
    if arguments[:2] == ["pet", "prompt"]:
        from lifectl.pet.prompt import run_quickly

        if run_quickly(arguments[2:]):
            return 0
    from lifectl.app import run
    from lifectl.common.signals import raise_on_termination

    raise_on_termination()
    return run(arguments)


def _prepare_streams() -> None:
    """Replace what cannot be encoded, and reopen any standard stream that is closed.

    A socket would otherwise take a closed stream's number. The stand-in is opened the wrong way
    round, so that using it is an ordinary OSError.
    """
    for name, mode, flags in (
        ("stdin", "r", os.O_WRONLY),
        ("stdout", "w", os.O_RDONLY),
        ("stderr", "w", os.O_RDONLY),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


if __name__ == "__main__":
    main()
