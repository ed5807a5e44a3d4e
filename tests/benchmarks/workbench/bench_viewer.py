"""The viewer in a pseudo-terminal: what it costs a step, and how many frames it draws."""

import re
import threading
from contextlib import contextmanager

import pexpect

from lifectl.common.terminal import unstyled
from tests.benchmarks.service.bench_log import seconds, service
from tests.benchmarks.table import Row
from tests.support.terminal import in_terminal

STEP_SECONDS = 5
PLAY_SECONDS = 5
TRIES = 5


def rows():
    with service() as (lifectl, client):
        yield frames_row("`life run --watch`", lifectl, "run")
        client.new_world("small", seed=1)
        client.step("small")
        yield frames_row("`life watch`", lifectl, "watch", "small")
        yield watched_run_row(lifectl, 8192)
        yield watched_step_row(lifectl, client, 16384)


@contextmanager
def viewer(lifectl, *words):
    """Its output is only searched: a terminal emulator here would take a core from the step."""
    with in_terminal(lifectl, "life", *words) as terminal:
        terminal.process.maxread, terminal.process.timeout = 1 << 16, 120
        terminal.process.expect_exact(" quit")
        yield terminal.process


def frames_row(work, lifectl, *words):
    with viewer(lifectl, *words) as process:
        if words[0] == "watch":
            process.send(" ")
        process.expect(r"gen \S*?m(\d{3}) ")
        process.expect(pexpect.TIMEOUT, timeout=PLAY_SECONDS)
        frames = len(set(re.findall(r"gen ([\d,]+) ", unstyled(process.before))))
    work = f"{work} playing 256²"
    return Row(work, "30 a second", frames / PLAY_SECONDS, 30, "frames/s", at_least=1)


def watched_run_row(lifectl, side):
    soup = ("run", "--size", f"{side}x{side}", "--seed", 1)
    generations = round(4096 * STEP_SECONDS / lifectl.json("life", *soup, "-n", 4096)["seconds"])
    watched, alone = [], []
    for _ in range(TRIES):
        result = lifectl.json("life", *soup, "-n", generations)
        alone.append(result["seconds"])
        with viewer(lifectl, *soup, "-n", generations, "--watch", "--json") as process:
            process.expect(r"gen \S*?m[1-9]")  # Compiled code is loaded, as `seconds` assumes.
            process.send("+" * 30)
            watched.append(seconds(lambda: process.expect_exact("as far as you asked")))
            process.send("q")
            process.expect_exact(result["digest"])
    return speed_row(f"`life run --watch`, {side}², at full speed", generations, watched, alone)


def watched_step_row(lifectl, client, side):
    client.new_world("large", size=(side, side), seed=1)
    generations = 512 * round(STEP_SECONDS / seconds(lambda: client.step("large", 512)) + 1)
    watched, alone = [], []
    for _ in range(TRIES):
        alone.append(seconds(lambda: client.step("large", generations)))
        with viewer(lifectl, "watch", "large") as process:
            reader = threading.Thread(target=read_to_the_end, args=(process,))
            reader.start()
            watched.append(seconds(lambda: client.step("large", generations)))
            process.send("q")
            reader.join()
            assert len(set(re.findall(r"gen ([\d,]+) ", unstyled(process.before)))) > 1
    return speed_row(f"`life step`, {side}², under `life watch`", generations, watched, alone)


def read_to_the_end(process):
    process.expect(pexpect.EOF)


def speed_row(work, generations, watched, alone):
    ours, theirs = generations / min(watched), generations / min(alone)
    return Row(work, "the same, unwatched", ours, theirs, "generations/s", at_least=0.9)
