"""`life run`: the engines in this process, with no server."""

import os
from collections.abc import Mapping
from typing import Any

from lifecore.errors import BadInput
from lifecore.life.cycle import UNTIL_STABLE_GENERATIONS
from lifecore.life.seeding.options import specify
from lifectl.common.files import read_input
from lifectl.common.output import notice, print_json, say
from lifectl.common.terminal import is_capable, require_terminal
from lifectl.life import summary
from lifectl.life.displays import FileDisplay, deliver, output_format
from lifectl.life.options import count
from lifectl.life.stepping import encode_result, run_headless, run_in_viewer
from lifeservice.settings import limits, usable_cores

_MOST_THREADS = 1024


def run(params: Mapping[str, Any]) -> None:
    output, until_stable, as_json = params["output"], params["until_stable"], params["as_json"]
    generations, threads = count(params["generations"], "-n"), _threads(params["threads"])
    if generations is None and until_stable:
        generations = UNTIL_STABLE_GENERATIONS
    format = None if output is None else output_format(output, as_json)
    spec = specify(params, int.from_bytes(os.urandom(4)), limits(), read_input)
    for warning in spec.warnings:
        notice(warning)

    if params["watch"] or (is_capable() and generations is None and not (format or as_json)):
        require_terminal()
        result = run_in_viewer(spec, generations, until_stable, threads)
    else:
        generations = 1 if generations is None else generations
        result = run_headless(spec, generations, until_stable, threads, gif=format == "gif")
    if format:
        deliver(encode_result(result, spec, FileDisplay(format, spec.about), threads), output)

    world = {**result.as_json(), "seed": spec.seed}
    if as_json:
        print_json(world)
        return
    lines = [f"{summary.headline(world)}, in {result.seconds:,.3f} s"]
    if until_stable:
        lines.append(summary.stability(world))
    if spec.seed is not None and params["seed"] is None:
        lines.append(summary.seed_line(spec.seed))
    (notice if output == "-" else say)("\n".join(lines))


def _threads(text: str | None) -> int:
    threads = count(text, "--threads")
    if threads is not None and not 1 <= threads <= _MOST_THREADS:
        raise BadInput(f"--threads must be from 1 to {_MOST_THREADS}.")
    return threads or usable_cores()
