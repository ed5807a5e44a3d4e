"""The one place where errors become messages and exit statuses."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress

import typer

from lifecore.errors import BadInput, LifectlError
from lifecore.text import redact
from lifectl.common import write_status
from lifectl.common.output import notice, print_json
from lifectl.common.signals import Terminated
from lifectl.common.typer_internals import (
    ClickException,
    Command,
    NoArgsIsHelpError,
    UsageError,
    invoke,
)
from lifectl.common.write_status import WriteStatus


class Interrupted(LifectlError):
    """Ctrl-C or a signal ended this process. What was stored still takes effect."""

    code = "interrupted"


_STATUSES = {
    "refused": 1,
    "conflict": 1,
    "not_found": 1,
    "bad_input": 2,
    "unreachable": 3,
    "timeout": 3,
    "interrupted": 130,
}
_OUR_FAULT = 4
_BROKEN_PIPE = 141


def run_command(root: Command, arguments: Sequence[str]) -> int:
    """Run a command line, report any error, and return the exit status."""
    try:
        status = 0
        try:
            invoke(root, arguments)
        except typer.Exit as stop:
            status = stop.exit_code
        sys.stdout.flush()
        return status
    except NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except BrokenPipeError:
        return _BROKEN_PIPE  # As in `lifectl log rex | head`.
    except (Exception, KeyboardInterrupt, Terminated) as error:
        # Numba wraps what a signal handler raises while it converts a result.
        cause = error.__cause__ if isinstance(error, SystemError) and error.__cause__ else error
        status = _report(_explained(cause), arguments)
        return cause.status if isinstance(cause, Terminated) else status
    finally:
        write_status.record(None)


def _explained(error: BaseException) -> LifectlError:
    match error:
        case KeyboardInterrupt() | typer.Abort():
            return Interrupted(" ".join(getattr(error, "__notes__", ["Interrupted."])))
        case Terminated():
            return Interrupted(f"Ended by {error.signal_name}.")
        case LifectlError():
            return error
        case UsageError(ctx=ctx) if ctx:
            return BadInput(f"{error.format_message()}\nFor help, run: {ctx.command_path} --help")
        case ClickException():
            return BadInput(error.format_message())
        case MemoryError():
            return LifectlError("There is not enough memory for that. Try a smaller world.")
        case OSError(strerror=str(cause)):
            return LifectlError(f"The system refused: {cause}.", stored=None)
    if os.environ.get("LIFECTL_DEBUG"):
        from traceback import format_exception

        return LifectlError("".join(format_exception(error)).rstrip(), stored=None)
    return LifectlError(
        f"This is a fault in lifectl: {type(error).__name__}: {error}\n"
        "To see where, run it again with LIFECTL_DEBUG=1.",
        stored=None,
    )


def _report(error: LifectlError, arguments: Sequence[str]) -> int:
    """Print an error, with what became of the write that it concerns. Return the exit status."""
    status = _STATUSES.get(error.code, _OUR_FAULT)
    message = _without_passwords(error.message, arguments)
    write = WriteStatus(error.id, error.stored)
    if error.id is None and (latest := write_status.latest()):
        write = latest
        message += "\n" + write.in_words()
    elif error.id and (status == _STATUSES["unreachable"] or error.stored is None):
        message += "\n" + write.in_words()
    notice(message)
    if "--json" in arguments:
        facts = {"code": error.code, "message": message, "id": write.id, "stored": write.stored}
        with suppress(OSError):
            print_json({"error": facts})
    return status


def _without_passwords(message: str, arguments: Sequence[str]) -> str:
    """Remove the passwords that a message echoes, and leave the PASSWORD of our own advice."""
    # An echo need not look like a URL any more: a path loses a slash, and a long text its end.
    for argument in arguments:
        if typed := re.search(r"://[^:/@]*(:.+@)", argument, re.DOTALL):
            message = message.replace(typed[1], "@")
    message = re.sub(r"(:/[^:@\s]*):[^@\s]*\.\.\.(?=\")", r"\1...", message)
    return ":PASSWORD@".join(map(redact, message.split(":PASSWORD@")))
