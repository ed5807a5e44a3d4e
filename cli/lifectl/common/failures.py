"""The one place where errors become messages and exit statuses."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress

import typer
from typer._click.exceptions import ClickException, NoArgsIsHelpError, UsageError

from lifecore.errors import BadInput, LifectlError
from lifectl.common.output import notice, print_json


class Interrupted(LifectlError):
    """Ctrl-C ended the waiting, not the work."""

    code = "interrupted"


_STATUSES = {
    "refused": 1,
    "not_found": 1,
    "bad_input": 2,
    "unreachable": 3,
    "timeout": 3,
    "interrupted": 130,
}
_OUR_FAULT = 4
_BROKEN_PIPE = 141


def exit_status(invoke: Callable[[], None], as_json: bool) -> int:
    try:
        invoke()
        sys.stdout.flush()
    except typer.Exit as stop:
        return stop.exit_code
    except NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except BrokenPipeError:
        return _BROKEN_PIPE  # As in `lifectl log rex | head`.
    except (KeyboardInterrupt, typer.Abort):
        return _report(Interrupted("Interrupted."), as_json)
    except Exception as error:
        return _report(_explained(error), as_json)
    return 0


def _explained(error: Exception) -> LifectlError:
    match error:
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
        raise error
    return LifectlError(
        f"This is a fault in lifectl: {type(error).__name__}: {error}\n"
        "To see where, run it again with LIFECTL_DEBUG=1.",
        stored=None,
    )


def _report(error: LifectlError, as_json: bool) -> int:
    from lifeservice.store.server import redact

    status = _STATUSES.get(error.code, _OUR_FAULT)
    message = redact(error.message)
    if error.id and (status in (3, 130) or error.stored is None):
        message += "\n" + _whereabouts(error.id, error.stored)
    with suppress(OSError):
        notice(message)
        if as_json:
            facts = {"code": error.code, "message": message, "id": error.id, "stored": error.stored}
            print_json({"error": facts})
    return status


def _whereabouts(id: str, stored: bool | None) -> str:
    from shlex import quote

    if stored:
        return f"The command is stored and will take effect. To see: lifectl outcome {quote(id)}"
    if stored is None:
        return (
            f"The command may be stored, or part of it. It is safe to repeat with --id {quote(id)}"
        )
    return f"The command was not stored. Its id was {id}."
