import json
from pathlib import Path

from lifecore.life.limits import Limits
from lifecore.life.seeding.options import specify

LIMITS = Limits()
CASES = json.loads((Path(__file__).parents[3] / "cases" / "census.json").read_text())


def board(pattern, **options):
    return specify({"pattern": pattern, **options}, 0, LIMITS, None).board()
