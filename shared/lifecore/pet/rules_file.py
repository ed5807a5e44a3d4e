"""Rules as TOML: print a preset, and read a user's changes to one."""

import json
import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from lifecore.errors import BadInput
from lifecore.pet.commands import Create
from lifecore.pet.presets import PRESETS, Table, merge
from lifecore.pet.rules import Rules
from lifecore.text import decode, quote

MAX_RULES_BYTES = 65_536
_MAX_PROBLEMS_SHOWN = 10
_NOTES = {
    "turn_seconds": "a turn passes this often by itself; 0: only commands pass turns",
    "hatch_age": "ages are counted in turns",
    "evolve_age": "a basic pet can evolve from this age",
    "start_need": "the needs are hunger, waste and boredom",
    "max_need": "a need that reaches this kills",
    "care_wakes": "false: a sleeping pet ignores feed, clean and play",
    "warn": "in percent",
    "commands": "what each changes: hunger, waste, boredom, energy",
    "species": "change per turn; energy changes by `energy` awake, by `rest` asleep",
    "evolve": "min and max in percent; the first match wins",
}


def create_command(
    preset: str = "classic",
    rules_file: bytes | Mapping[str, object] | None = None,
    tick_seconds: float | None = None,
    *,
    file_name: str = "The rules file",
    tick_name: str = "--tick",
) -> dict[str, object]:
    """Return the Create command as JSON: a preset, a file's changes over it, and then a tick."""
    rules = _preset(preset)
    if rules_file is not None:
        changes = _read_toml(rules_file, file_name) if isinstance(rules_file, bytes) else rules_file
        rules = _changed(rules, dict(changes), file_name)
    if tick_seconds is not None:
        rules = _changed(rules, {"turn_seconds": tick_seconds}, tick_name)
    return Create(rules=rules).model_dump(mode="json")


def preset_table(preset: str) -> dict[str, object]:
    """Return a preset as plain data, without the zero changes and open bounds that say nothing."""
    return _preset(preset).model_dump(mode="json", exclude_defaults=True)


def preset_toml(preset: str) -> str:
    lines = [f"# The {preset} rules. Keep what you change, then: lifectl pet new NAME --rules FILE"]
    for key, value in preset_table(preset).items():
        note = f"  # {_NOTES[key]}" if key in _NOTES else ""
        if isinstance(value, dict):
            lines += ["", f"[{key}]{note}", *_assignments(value)]
        else:
            lines.append(f"{key} = {_toml(value)}{note}")
    return "\n".join(lines)


def _assignments(table: Table) -> list[str]:
    return [f"{key} = {_toml(value)}" for key, value in table.items()]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_assignments(value)) + " }"
    return json.dumps(value).removesuffix(".0")


def _preset(name: str) -> Rules:
    if rules := PRESETS.get(name.lower()):
        return rules
    raise BadInput(f"{quote(name)} is not a preset. {_suggest(name, PRESETS)}")


def _read_toml(data: bytes, file_name: str) -> Table:
    fix = "Nothing was stored. For a file to start from, run: lifectl pet rules"
    if len(data) > MAX_RULES_BYTES:
        raise BadInput(f"{file_name} is over the limit of {MAX_RULES_BYTES // 1024} KiB. {fix}")
    if (text := decode(data)).lstrip().startswith(("```", "~~~")):
        raise BadInput(
            f"{file_name} is in a Markdown fence. Remove its first and last lines. {fix}"
        )
    try:
        if changes := tomllib.loads(text):
            return changes
        raise BadInput(f"{file_name} holds no rules. Add one, or leave the file out. {fix}")
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{file_name} is not valid TOML: {error}.\n{fix}") from None
    except (RecursionError, ValueError):
        raise BadInput(f"{file_name} holds a value too long or deep to read. {fix}") from None


def _changed(rules: Rules, changes: Table, source: str) -> Rules:
    try:
        return Rules.model_validate(merge(rules.model_dump(), changes))
    except ValidationError as error:
        lines = [f"{source}: {_explain(problem, rules)}" for problem in error.errors()]
        if (more := len(lines) - _MAX_PROBLEMS_SHOWN) > 0:
            lines[_MAX_PROBLEMS_SHOWN:] = [f"... and {more} more."]
        raise BadInput("\n".join([*lines, "Nothing was stored."])) from None


def _explain(problem: ErrorDetails, rules: Rules) -> str:
    path = [str(part) for part in problem["loc"]]
    key = ".".join(path)
    match problem["type"]:
        case "extra_forbidden":
            return f"{quote(key)} is not a rule. {_suggest(path[-1], _keys(rules, path[:-1]))}"
        case "value_error":
            return (f"in {key}, " if key else "") + f"{problem['ctx']['error']}."
        case "model_type":
            wanted = "a table with the keys " + ", ".join(_keys(rules, path))
        case "int_type":
            wanted = "a whole number"
        case "bool_type":
            wanted = "true or false"
        case "greater_than_equal":
            wanted = f"at least {problem['ctx']['ge']:,.0f}"
        case "less_than_equal":
            wanted = f"at most {problem['ctx']['le']:,.0f}"
        case "literal_error":
            wanted = problem["ctx"]["expected"].replace("'", '"')
        case _:
            wanted = "a number"
    return f"{key} must be {wanted}, not {_describe(problem['input'])}."


def _describe(value: object) -> str:
    match value:
        case str():
            return f"the text {quote(value)}"
        case dict():
            return "a table"
        case list():
            return "a list"
        case int() if value.bit_length() > 128:
            return "a number that long"
        case _:
            return str(value).lower()


def _keys(table: BaseModel, path: list[str]) -> list[str]:
    for key in path:
        table = getattr(table, key)
    return list(type(table).model_fields)


def _suggest(word: str, choices: Iterable[str]) -> str:
    if nearest := get_close_matches(word[:80].lower(), choices, n=1):
        return f'Did you mean "{nearest[0]}"?'
    return f"Choose from: {', '.join(choices)}."
