"""What can go wrong once the service is involved."""

from lifecore.errors import LifectlError


class NotFound(LifectlError):
    """No entity, command or version goes by that name."""

    code = "not_found"


class Refused(LifectlError):
    """The entity's rules do not allow the command."""

    code = "refused"


class Conflict(Refused):
    """The entity was not at the version that the command expected."""

    code = "conflict"


class Unreachable(LifectlError):
    """The service cannot be reached, started or written to."""

    code = "unreachable"


class TimedOut(Unreachable):
    """The command is stored, but the wait for its outcome ended."""

    code = "timeout"


class Failed(LifectlError):
    """The command could not be carried out, or the stored history is damaged."""

    code = "failed"
