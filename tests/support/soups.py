"""The objects in the first soups of one root, as apgsearch and bgolly count them."""

import json
from pathlib import Path

_CASES = json.loads((Path(__file__).parents[1] / "cases" / "census.json").read_text())
ROOT, TOTALS = _CASES["root"], _CASES["totals"]
