"""What any restart loop needs: how long to back off, and words for why a process died."""

import resource

from lifecore.text import escape_controls

_FIRST_DELAY_SECONDS = 0.25
_LONGEST_DELAY_SECONDS = 16
_LONGEST_QUOTE = 400
_LIMITS = {
    resource.RLIMIT_FSIZE: "a file size limit of {:,} KiB (ulimit -f)",
    resource.RLIMIT_AS: "a memory limit of {:,} KiB (ulimit -v)",
    resource.RLIMIT_DATA: "a memory limit of {:,} KiB (ulimit -d)",
}


def backoff_seconds(failures: int) -> float:
    """Return the delay after this many failures in a row: none at first, then doubling."""
    if failures < 1:
        return 0
    return float(min(_FIRST_DELAY_SECONDS * 2 ** min(failures - 1, 16), _LONGEST_DELAY_SECONDS))


def resource_limits() -> str:
    """Return a sentence on the limits that a child of this process inherits, or "" if none."""
    limits = [
        text.format(soft // 1024)
        for limit, text in _LIMITS.items()
        if (soft := resource.getrlimit(limit)[0]) != resource.RLIM_INFINITY
    ]
    if not limits:
        return ""
    return (
        f"It runs under {' and '.join(limits)}: raise that, then stop the service "
        "(lifectl down) or its workers, and start again."
    )


def quote_output(output: str) -> str:
    """Return a sentence that quotes a dead process's last output."""
    words = escape_controls(output)[:_LONGEST_QUOTE]
    return f'Its last output was "{words}".' if words else "It printed nothing."
