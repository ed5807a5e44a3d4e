"""Cancelling long work, for simulations that number it: a world's steps and a search's runs."""

import json
from dataclasses import dataclass

from lifecore.errors import BadInput
from lifeservice.errors import Refused
from lifeservice.runtime.commands import Context
from lifeservice.store.log import Log, wrong_kind
from lifeservice.store.records import Head, Request, to_json


@dataclass(frozen=True)
class NumberedWork:
    """With the `noun` "step": `Step` starts it, the state counts `steps`, and `Cancel` has `step`.

    The view's `running` says whether it is under way.
    """

    kind: str
    noun: str

    def cancel(self, context: Context) -> Request:
        """Return a cancel for the work that is running, or else the next that is waiting."""
        if context.in_batch:
            raise BadInput("A cancel cannot wait its turn in a batch. Send it by itself.")
        log = context.connect().log
        head = log.find(context.name)
        if head is None or not head.exists:
            raise log.not_found(context.name, self.kind)
        if head.kind != self.kind:
            raise wrong_kind(head.name, head.kind, self.kind)
        return self.cancel_request(log, head, context.id)

    def cancel_request(self, log: Log, head: Head, id: str) -> Request:
        """Return a cancel that names its work, so that a late one cannot hit later work."""
        waiting = log.requests(head.uid, "main", head.answered["main"], head.appended["main"])
        start = f'"type":"{self.noun.title()}"'.encode()
        has_work = any(start in command for each in waiting for command in each.commands)
        if not (has_work or log.receipt(id)):
            raise Refused(f"{head.name} has no {self.noun} to cancel.")
        number = self._started(log, head) + (not head.view.get("running"))
        command = to_json({"type": "Cancel", self.noun: number})
        return Request(id, head.name, self.kind, [command], lane="urgent", intent="cancel")

    def _started(self, log: Log, head: Head) -> int:
        try:
            return int(json.loads(head.state)[f"{self.noun}s"])
        except (ValueError, KeyError, TypeError):
            from lifeservice.runtime.fold import current_state

            return int(getattr(current_state(log, head), f"{self.noun}s", 0))
