"""Reading the patterns and rules that an edit names."""

from pathlib import Path

from lifecore.life.cells.geometry import Topology
from lifecore.life.cells.protocol import Cells
from lifecore.life.rules.rule import Rule
from lifecore.life.rules.text import parse_rule
from lifecore.life.seeding.options import specify
from lifeservice.files import read_file
from lifeservice.runtime.commands import Context
from lifeservice.settings import limits


def load_cells(context: Context, pattern: object) -> Cells:
    if isinstance(pattern, Path):
        pattern = read_file(pattern, limits().max_file_bytes)
    fields = dict.fromkeys(("size", "rule", "random", "seed", "reseed"))
    fields |= {"pattern": pattern, "topology": "plane"}
    return specify(fields, 0, limits(), context.read_file).board().cells


def load_rule(context: Context, rule: str | Path, marks: bool) -> tuple[Rule, Topology | None]:
    return parse_rule(str(rule))
