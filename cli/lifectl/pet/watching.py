"""`pet watch`: print each alert, and hand it to the user's command."""

import os
import subprocess
import sys
from collections.abc import Iterable
from datetime import date, datetime

from lifecore.errors import BadInput
from lifecore.text import quote
from lifectl.common.output import Json, notice, print_json, say
from lifectl.pet.times import moment

_CANNOT_RUN = (126, 127)  # The shell's statuses for a command that is not there or not runnable.


def announce(alerts: Iterable[Json], command: str | None, as_json: bool) -> None:
    for alert in alerts:
        if as_json:
            print_json(alert)
        else:
            milliseconds = int(datetime.fromisoformat(alert["time"]).timestamp() * 1000)
            remedy = f"lifectl pet {alert['remedy']} {alert['name']}"
            say(f"{moment(milliseconds, date.today())}  {alert['message']} Remedy: {remedy}")
        sys.stdout.flush()
        if command:
            _run(command, alert)


def _run(command: str, alert: Json) -> None:
    news = {
        "LIFECTL_PET": alert["name"],
        "LIFECTL_NEED": alert["need"] or "",
        "LIFECTL_REMEDY": alert["remedy"],
        "LIFECTL_MESSAGE": alert["message"],
    }
    status = subprocess.call(command, shell=True, env=os.environ | news, stdin=subprocess.DEVNULL)
    if status in _CANNOT_RUN:
        raise BadInput(
            f"The shell could not run {quote(command)}. Mend --exec, and this alert comes again."
        )
    if status:
        notice(f"The command of --exec ended with status {status}.")
