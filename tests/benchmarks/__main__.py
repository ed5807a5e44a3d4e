"""Run every benchmark, or those named, and print a Markdown table. Exits 1 on a missed target."""

import importlib
import sys
from pathlib import Path

from tests.benchmarks.table import HEADER

known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*"))
missed = False
print(HEADER)
for name in sys.argv[1:] or known:
    if name not in known:
        sys.exit(f"There is no benchmark named {name}. Choose from: {', '.join(known)}")
    for row in importlib.import_module(f"tests.benchmarks.bench_{name}").rows():
        print(row, flush=True)
        missed |= row.missed
sys.exit(1 if missed else 0)
