"""HashLife under rule tables beside Golly's, and the memory that a whole process takes."""

import os
import shutil
import subprocess
import sys
import time

from lifecore.life.limits import Limits
from tests.benchmarks.engines.bench_plane import run_golly, run_ours
from tests.benchmarks.table import Row
from tests.shared.life.engines.unbounded.worlds import GOLLY_PATTERNS
from tests.support.processes import LIFECTL

RULE_LOADER = f"bgolly -a RuleLoader -s {GOLLY_PATTERNS.parent / 'Rules'}/"
TABLES = {"WireWorld/primes.mc": 22, "Loops/Langtons-Loops.rle": 24}
LIMIT_MIB = 256


def rows():
    explosion = ("gosper-gun", "--rule", "B2/S", "-n", "1e9")
    taken, _ = measured(*explosion, status=2, limit=Limits().hashlife_bytes)
    yield Row("an explosion under B2/S, until it is refused", "5 s", taken, 5, "s", at_most=1)
    yield memory_row("that explosion", measured(*explosion, status=2)[1])
    if GOLLY_PATTERNS.is_dir() and shutil.which("bgolly"):
        _, peak = measured(GOLLY_PATTERNS / "HashLife/gotts-dots.mc", "-n", 1 << 34)
        yield memory_row("gotts-dots.mc, which fills the table", peak)
        yield from (table_row(GOLLY_PATTERNS / path, power) for path, power in TABLES.items())


def measured(*words, status=0, limit=LIMIT_MIB << 20):
    """The seconds and the peak mebibytes of `life run` under the limit, once it is compiled."""
    environment = os.environ | {"LIFECTL_HASHLIFE_BYTES": str(limit)}
    command, quiet = [LIFECTL, "life", "run", *map(str, words)], subprocess.DEVNULL
    for _ in range(2):
        started = time.perf_counter()
        with subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet) as process:
            _, ending, usage = os.wait4(process.pid, 0)
        assert os.waitstatus_to_exitcode(ending) == status
    return time.perf_counter() - started, usage.ru_maxrss / 1024 ** (1 + (sys.platform == "darwin"))


def memory_row(work, peak):
    return Row(
        f"the process's peak on {work}", "LIFECTL_HASHLIFE_BYTES", peak, LIMIT_MIB, "MiB", at_most=1
    )


def table_row(path, power):
    ours, theirs = [], []
    for stride in (1 << power, 1 << power - 4):  # Golly gets the better of two step sizes.
        result = run_ours(path, 1 << power)[1]
        seconds, _, population = run_golly(path, 1 << power, stride, RULE_LOADER)
        assert result["population"] == population
        ours.append(result["seconds"])
        theirs.append(seconds)
    work = f"{path.name}, 2^{power} generations, stepping"
    return Row(work, "bgolly -a RuleLoader", min(ours), min(theirs), "s", at_most=1)
