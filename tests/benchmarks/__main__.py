"""Run every benchmark, or those named, and print a Markdown table. Exits 1 on a missed target."""

import importlib
import sys
from pathlib import Path

from tests.benchmarks.table import HEADER

known = {
    path.stem.removeprefix("bench_"): f"tests.benchmarks.{path.parent.name}.{path.stem}"
    for path in sorted(Path(__file__).parent.glob("*/bench_*.py"))
}
missed = False
print(HEADER)
for name in sys.argv[1:] or known:
    if name not in known:
        sys.exit(f"There is no benchmark named {name}. Choose from: {', '.join(known)}")
    for row in importlib.import_module(known[name]).rows():
        print(row, flush=True)
        missed |= row.missed
sys.exit(1 if missed else 0)
