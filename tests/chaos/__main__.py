"""A long fault test: python -m tests.chaos FAULTS SEED [failover]"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from tests.chaos.failovers import Failovers
from tests.chaos.single_servers import SingleServers
from tests.chaos.trial import run_trial
from tests.support.counter import WITH_COUNTER

sys.path += WITH_COUNTER.split(os.pathsep)
MODES = {(): SingleServers, ("failover",): Failovers}

if len(sys.argv) < 3 or (mode := MODES.get(tuple(sys.argv[3:]))) is None:
    sys.exit(__doc__)
faults, seed = map(int, sys.argv[1:3])
folder = Path(tempfile.mkdtemp(prefix="lifectl-chaos-"))
report = run_trial(folder, faults, seed, cluster_class=mode)
print(f"Faults: {report.faults.total():,}", dict(sorted(report.faults.items())))
print(f"Acknowledged operations: {report.operations.total():,}", dict(report.operations))
print(f"Commands in the log: {report.commands:,}")
print(f"Records followed: {report.records:,}")
if report.objections:
    sys.exit("\n".join([*report.objections, f"The servers' data and the output are in {folder}"]))
shutil.rmtree(folder)
print("Every acknowledged command was applied once, in order.")
print("The readers of the feed missed nothing, and each projection equals a fresh rebuild.")
