"""The socket between a supervisor and a worker, which is the worker's standard input.

The worker reports on it that it runs, and exits when it closes. No server is involved, so no
server's fault can make a healthy worker look frozen.
"""

import ctypes
import os
import select
import signal
import sys
import threading
from contextlib import suppress

ALIVE = b"."
READY = b"!"

_REPORT_SECONDS = 1
_PR_SET_PDEATHSIG = 1


def attach_to_supervisor() -> None:
    """Report every second that this process runs, and exit when the supervisor does."""

    def report_until_closed() -> None:
        report(ALIVE)
        while not select.select([0], [], [], _REPORT_SECONDS)[0]:
            report(ALIVE)
        os._exit(1)

    threading.Thread(target=report_until_closed, daemon=True).start()
    if sys.platform == "linux":
        # The kernel's way also reaches a worker that is frozen.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def report(sign: bytes) -> None:
    """Send `ALIVE` or `READY` to the supervisor, if there is one."""
    with suppress(OSError):
        os.write(0, sign)
