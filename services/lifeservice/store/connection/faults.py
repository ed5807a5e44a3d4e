"""What a Redis error says about the server, and about the call that met it."""

import re
from typing import NamedTuple

from redis import exceptions


class Fault(NamedTuple):
    advice: str
    """Ends a sentence that begins "The server at URL"."""
    passes: bool = False
    """Whether it is worth trying again."""
    may_have_run: bool = False


class KnownFault(exceptions.RedisError):
    """A fault that was found here, and is in no reply of the server's."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(f"It {fault.advice}.")
        self.fault = fault


_BY_CODE = {
    "OOM": Fault("is out of memory. Raise its maxmemory, or delete something"),
    "MISCONF": Fault("cannot write to its disk. Free some space"),
    "READONLY": Fault("is a read-only replica. Give the primary's URL"),
    "MASTERDOWN": Fault("is a replica that has lost its primary. Give the primary's URL"),
    "NOSCRIPT": Fault("keeps forgetting its scripts. Stop what flushes them", passes=True),
    "LOADING": Fault("is still loading its data. Try again soon", passes=True),
    "BUSY": Fault(
        "is busy with a long script. Wait for it, or end it with SCRIPT KILL", passes=True
    ),
    "NOREPLICAS": Fault(
        "has too few replicas to take writes. Bring one back, or lower min-replicas-to-write",
        passes=True,
    ),
}
_CLUSTER = Fault("is part of a cluster. Use a single server")
_SEE_PERMISSIONS = "The manual's page on the service lists the permissions that lifectl needs"


def classify(error: exceptions.RedisError) -> Fault | None:
    """Return the fault that an error stands for, or None if it is the caller's to interpret."""
    # redis-py puts the failed command, with users' text in it, before a pipeline's error.
    text = str(error).rpartition("of pipeline caused error: ")[2].rstrip(".")
    code = getattr(error, "status_code", None)
    if code == "EXECABORT":
        code = next((each for each in _BY_CODE if f": {each} " in text), None)
    match error:
        case KnownFault():
            return error.fault
        case _ if code in _BY_CODE:
            return _BY_CODE[code]
        case exceptions.AuthenticationError():
            return Fault("wants another password. Put it in LIFECTL_URL")
        case exceptions.NoPermissionError():
            return Fault(f"denies this user something ({text}). {_SEE_PERMISSIONS}")
        case exceptions.AskError() | exceptions.ClusterError() | exceptions.ClusterCrossSlotError():
            return _CLUSTER
        case exceptions.InvalidResponse():
            return Fault("does not answer as Redis does. Check the URL", may_have_run=True)
        case exceptions.ConnectionError() | exceptions.TimeoutError():
            advice = f"cannot be reached ({text}). Check the URL, and that the server is running"
            return Fault(advice, passes=True, may_have_run=True)
    if text.startswith("UNBLOCKED"):
        return Fault("has become a replica. Give the primary's URL", passes=True, may_have_run=True)
    if "'no-cluster' flag" in text:
        return _CLUSTER
    if re.search("DB index is out of range|SELECT is not allowed", text):
        return Fault("has no database of that number. Check the end of the URL")
    if missing := re.match(r"unknown command ['`](\w+)", text):
        return Fault(f"lacks the command {missing[1].upper()}. {_SEE_PERMISSIONS}")
    return None


def may_pass(error: Exception) -> bool:
    """Whether an error was raised for a fault that can end without the user's doing."""
    cause = error.__cause__
    return isinstance(cause, exceptions.RedisError) and (classify(cause) or Fault("")).passes
