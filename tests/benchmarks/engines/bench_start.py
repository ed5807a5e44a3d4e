"""How soon a short command answers, beside Python with only NumPy and Typer loaded."""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.service.bench_log import seconds, service
from tests.benchmarks.table import Row
from tests.support.processes import LIFECTL

BARE = "import numpy, typer"
LIBRARIES = (
    "import numpy, typer, redis, llvmlite.binding, pydantic; pydantic.create_model('M', x=int)"
)
TRIES = 9


def rows():
    with service() as (lifectl, client), tempfile.TemporaryDirectory() as folder:
        environment = installed(lifectl.env, folder)
        client.new_world("small", size=(64, 64), seed=1)
        lifectl("life", "step", "small", "-n", 100)
        commands = {
            "life run glider -n 4": 1.75,
            "life run --size 256x256 --seed 1 -n 100": 1.75,
            "life show small --gen 50": 2.25,
        }
        programs = [[sys.executable, "-c", program] for program in (BARE, LIBRARIES)]
        bare, libraries, *times = best_times(
            programs + [[LIFECTL, *command.split()] for command in commands], environment
        )
        for (command, most), taken in zip(commands.items(), times, strict=True):
            yield Row(f"`{command}`", f"`{BARE}`", taken, bare, "s", at_most=most)
        yield Row("only the libraries that `life show` needs", f"`{BARE}`", libraries, bare, "s")
        yield from first_use_rows(environment | {"NUMBA_CACHE_DIR": str(Path(folder, "code"))})


def first_use_rows(environment):
    def run(rule):
        words = f"life run --size 256x256 --seed 1 -n 100 --rule {rule}".split()
        return seconds(lambda: call([LIFECTL, *words], environment))

    yield Row("the first soup of all, with nothing compiled", "3 s", run("B3/S23"), 3, "s")
    for rule in ("B36/S23", "B3/S2-i34q", "345/2/4"):
        yield Row(f"the first use of {rule}", "the promise", run(rule), 3, "s", at_most=1)


def installed(environment, folder):
    """Let Python keep its bytecode, as it has for a package that pip installed."""
    kept = {name: value for name, value in environment.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return {"PYTHONPYCACHEPREFIX": str(Path(folder, "bytecode"))} | kept


def best_times(commands, environment):
    """The commands take turns, so that a slow spell of the machine falls on all alike."""
    rounds = [
        [seconds(lambda each=each: call(each, environment)) for each in commands]
        for _ in range(TRIES)
    ]
    return map(min, zip(*rounds, strict=True))


def call(command, environment):
    subprocess.run(command, env=environment, check=True, capture_output=True)
