"""The manual's examples run, and it mentions every command and option."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.core import TyperGroup

from lifectl import app
from lifeservice.local.service import LocalService
from tests.support.processes import LIFECTL, Lifectl

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """`console` blocks hold commands after "$ " and their output; `python` blocks are programs."""
    return re.findall(r"^```(console|python)\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    env = Lifectl(tmp_path / "home").env
    env["PATH"] = f"{Path(LIFECTL).parent}:{env['PATH']}"

    def run(*command):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        done = subprocess.run(command, cwd=tmp_path, env=env, **options)
        assert done.returncode == 0, (command, done.stderr)

    try:
        program = ""
        for language, text in examples(page):
            if language == "python":
                program += text
                continue
            for line in re.findall(r"^\$ (.*)", text, re.M):
                run("bash", "-o", "pipefail", "-c", line)
        run(sys.executable, "-c", program)
    finally:
        for folder in tmp_path.iterdir():
            LocalService(folder).stop()


def test_every_command_and_option_is_in_the_manual():
    manual = "\n".join(page.read_text() for page in PAGES)
    commands = [app.load_command(name) for name in app._MODULES]
    for command in commands:
        assert re.search(rf"\b{command.name}\b", manual), command.name
        if isinstance(command, TyperGroup):
            commands += command.commands.values()
        for option in (param.opts[0] for param in command.params if param.opts[0][0] == "-"):
            assert re.search(rf"{option}\b", manual), (command.name, option)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
