"""A short tour. It runs the very commands that it prints."""

import os
import shlex
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import typer

from lifectl.common.failures import run_command
from lifectl.common.output import say
from lifectl.common.typer_internals import Command

app = typer.Typer()

_CARE = """\
play
feed
clean
life new pond --size 72x32 --topology torus --seed 11 --reseed
life step pond -n 2000
"""
_SOUP_SIDE = 8192
_TRIAL_GENERATIONS = 1000
_RACE_SECONDS = 4
_SOUPS = 12_000  # Enough to reach this root's first switch engine.


@app.command(epilog="Example: lifectl demo")
def demo(ctx: typer.Context) -> None:
    """Take a short tour on a throwaway home: a pet, worlds, workers, a search and a replay."""
    from lifeservice import Client

    with tempfile.TemporaryDirectory(prefix="lifectl-demo-") as folder, chdir(folder):
        home = Path(folder).resolve() / "home"
        os.environ.update(LIFECTL_HOME=str(home), LIFECTL_URL="", LIFECTL_SCRATCH_URL="")
        os.environ.pop("LIFECTL_PET", None)
        os.environ.pop("LIFECTL_REPLICAS", None)
        try:
            _tour(ctx.find_root().command)
        finally:
            Client(home=home).down()
    _heading("That home is gone. For a pet of your own, run: lifectl pet feed")


def _tour(root: Command) -> None:
    _heading("1. Feed a pet. The first command starts Redis and a worker.")
    _run(root, "pet feed")

    _heading("2. Submit a file of commands, for pets and worlds alike.")
    Path("care.txt").write_text(_CARE)
    say(f"{_prompt('cat care.txt')}\n{_CARE.rstrip()}")
    _run(root, "up --workers 1")
    _run(root, "submit care.txt")
    _run(root, "life show pond")

    _heading("3. Step a large world, then add a worker and step it again.")
    _race(root)

    _heading("4. Search random soups for rare objects, on both workers.")
    _run(root, "search new hunt --root lifectl_")
    _run(root, f"search run hunt -n {_SOUPS}")
    _run(root, "search show hunt --rarest 6")

    _heading("5. Replay history. The log is the only truth.")
    _run(root, "log tama")
    _run(root, "replay tama --from 4")
    _run(root, "life show pond --gen 100")
    _run(root, "replay pond --verify")


def _race(root: Command) -> None:
    from lifeservice.settings import usable_cores

    _run(root, f"life new soup --size {_SOUP_SIDE}x{_SOUP_SIDE} --seed 1")
    # Machines differ tenfold, so a trial sizes the race.
    trial = _run(root, f"life step soup -n {_TRIAL_GENERATIONS}")
    generations = max(round(_RACE_SECONDS / trial), 1) * _TRIAL_GENERATIONS
    alone = _run(root, f"life step soup -n {generations}")
    _run(root, "up --workers 2")
    together = _run(root, f"life step soup -n {generations}")
    rate = _SOUP_SIDE**2 * generations / together / 1e9
    say(
        f"\nOne worker took {alone:.1f} s and two took {together:.1f} s: "
        f"{alone / together:.1f} times as fast, at {rate:,.0f} billion cells a second."
    )
    if usable_cores() < 2:
        say("This machine has one core, so the two had to share it.")


def _run(root: Command, command: str) -> float:
    """Print and run a command, and return how long it took."""
    say(_prompt(f"lifectl {command}"))
    started = time.perf_counter()
    if status := run_command(root, shlex.split(command)):
        raise typer.Exit(status)
    return time.perf_counter() - started


def _prompt(command: str) -> str:
    return "\n" + typer.style(f"$ {command}", fg="cyan")


def _heading(text: str) -> None:
    if sys.stdout.isatty():
        time.sleep(1.5)  # Time to read what came before.
    say("\n" + typer.style(text, bold=True))
