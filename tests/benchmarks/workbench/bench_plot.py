"""What a plot costs beside the run that it charts, whole command."""

import os
import tempfile

from tests.benchmarks.engines.bench_start import best_times, installed
from tests.benchmarks.table import Row
from tests.support.processes import LIFECTL


def rows():
    plain, *plots = "run acorn -n 10000", "plot acorn -n 10000", "plot acorn -n 10000 --json"
    commands = [[LIFECTL, "life", *each.split()] for each in (plain, *plots)]
    with tempfile.TemporaryDirectory() as folder:
        run, *times = best_times(commands, installed(os.environ, folder))
    for command, taken in zip(plots, times, strict=True):
        yield Row(f"`life {command}`", "`life run` of the same", taken, run, "s", at_most=2)
