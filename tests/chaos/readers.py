"""Processes that follow the feed, and what they have printed."""

import json
import os
import signal
import threading
from array import array

from tests.support.processes import LIFECTL

UNREACHABLE = 3  # A reader gives up on a server that stays away, and is started again.


def fingerprint(record):
    """Return a hash of what a record says. The name is left out, since a rename changes it."""
    fields = ("version", "type", "time", "command_id")
    return hash((*map(record.get, fields), repr(record["data"])))


class Readers:
    """Processes of `lifectl events --follow` that print to one pipe, which keeps their order.

    Each record that goes further than any before it is noted as three numbers.
    """

    def __init__(self, start, subscription=None, count=1):
        self._start, self._subscription = start, subscription
        self.positions, self.uids, self.fingerprints = array("q"), array("q"), array("q")
        self.last = self.repeats = self.crashes = 0
        output, self._input = os.pipe()
        self._drained = threading.Semaphore(0)
        threading.Thread(target=self._note, args=[output], daemon=True).start()
        self.processes = [self._new_process() for _ in range(count)]

    def restart_ended(self):
        for index, process in enumerate(self.processes):
            if process.poll() is not None:
                self.crashes += process.returncode not in (-signal.SIGKILL, UNREACHABLE)
                self.processes[index] = self._new_process()

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
        os.close(self._input)

    def _new_process(self):
        if self._subscription:
            place = "--subscription", self._subscription
        else:
            os.write(self._input, b"\n")  # Once this is read, so is all that the last one printed.
            assert self._drained.acquire(timeout=60)
            place = "--after", str(self.last)
        return self._start([LIFECTL, "events", "--follow", "--json", *place], stdout=self._input)

    def _note(self, output):
        with os.fdopen(output, "rb") as lines:
            for line in lines:
                if line == b"\n":
                    self._drained.release()
                elif "error" in (record := json.loads(line)):
                    pass  # The exit status tells whether it was to be expected.
                elif record["position"] <= self.last:
                    self.repeats += 1
                else:
                    self.positions.append(record["position"])
                    self.uids.append(hash(record["uid"]))
                    self.fingerprints.append(fingerprint(record))
                    self.last = record["position"]
