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
from tests.support.environment import Environment
from tests.support.processes import LIFECTL, Lifectl

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"


def examples(page):
    """Return the language, file and text of each block that is run or that names a file.

    `console` blocks hold commands after "$ " and their output; `python` blocks are programs.
    """
    blocks = re.findall(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", page.read_text(), re.M | re.S)
    return [block for block in blocks if block[1] or block[0] in ("console", "python")]


def edit(file, language, text):
    """Apply a `diff` block to a file, or add any other block to its end."""
    content = file.read_text() if file.exists() else ""
    if language != "diff":
        gap = "\n\n" if language == "python" else "\n"
        file.write_text(content + gap * bool(content) + text)
        return
    for hunk in text.split("@@\n"):
        old, new = (
            "".join(f"{line[1:]}\n" for line in hunk.splitlines() if not line.startswith(other))
            for other in "+-"
        )
        assert content.count(old) == 1, old
        content = content.replace(old, new)
    file.write_text(content)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = Environment(tmp_path / "venv")
    env = Lifectl(tmp_path / "home", **environment.variables).env
    env["PATH"] = f"{environment.bin}:{Path(LIFECTL).parent}:{env['PATH']}"

    def run(*command, status=0):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        done = subprocess.run(command, cwd=tmp_path, env=env, **options)
        assert done.returncode == status, (command, done.stdout, done.stderr)
        return done.stdout + done.stderr

    try:
        program = ""
        for language, file, text in examples(page):
            if file:
                edit(tmp_path / file, language, text)
            elif language == "python":
                program += text
            else:
                for line, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.M):
                    status = int(line.partition("# exits ")[2] or 0)
                    printed = run("bash", "-o", "pipefail", "-c", line, status=status)
                    for each in shown.splitlines() if page == TUTORIAL else ():
                        assert each.removeprefix("...") in printed, line
        run(sys.executable, "-c", program)
    finally:
        for folder in tmp_path.iterdir():
            LocalService(folder).stop()


def test_the_tutorial_ends_with_the_example_package(tmp_path):
    def contents(folder):
        files = [*folder.rglob("*.py"), *folder.rglob("*.toml")]
        return {file.relative_to(folder): file.read_text() for file in files}

    (tmp_path / "piggybank" / "piggybank").mkdir(parents=True)
    for language, file, text in examples(TUTORIAL):
        if file:
            edit(tmp_path / file, language, text)
    assert contents(tmp_path / "piggybank") == contents(ROOT / "examples" / "piggybank")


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
