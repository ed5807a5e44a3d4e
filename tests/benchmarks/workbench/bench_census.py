"""A census, beside the time that Golly takes only to step the same pattern."""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from lifecore.life.analysis import objects
from lifeservice import Pattern
from tests.benchmarks.table import Row

LIFESPAN = 17_331


def best_of(count, action):
    times = []
    for _ in range(count):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return 1000 * min(times)


def rows():
    rabbits, theirs = Pattern.load("rabbits"), None

    def count():
        objects.separate.cache_clear()
        objects._apgcode.cache_clear()
        assert rabbits.census()["lifespan"] == LIFESPAN

    if shutil.which("bgolly"):
        with tempfile.TemporaryDirectory() as folder:
            rabbits.save(file := Path(folder) / "rabbits.rle")
            command = ["bgolly", "-q", "-q", "-m", str(LIFESPAN), "-i", str(LIFESPAN), file]
            theirs = best_of(5, lambda: subprocess.run(command, capture_output=True, check=True))
    yield Row(
        "census of rabbits", "bgolly, stepping it", best_of(5, count), theirs, "ms", at_most=1
    )
