"""How many step workers a machine gets."""

import shutil
import subprocess
import sys

import pytest


def test_a_containers_cpu_quota_limits_the_cores():
    # The quota is a file in a mount namespace of the test's own.
    mount = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none /sys/fs/cgroup && "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*mount, "true"]).returncode:
        pytest.skip("making a mount namespace needs root, on Linux")
    code = (
        "from pathlib import Path; from lifeservice.settings import usable_cores;"
        "Path('/sys/fs/cgroup/cpu.max').write_text('50000 100000'); print(usable_cores())"
    )
    assert subprocess.check_output([*mount, sys.executable, "-c", code]) == b"1\n"
