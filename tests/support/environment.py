"""A throwaway virtual environment, so that a test can really install a plug-in."""

import subprocess
import sysconfig
import venv
from pathlib import Path


class Environment:
    """Its `pip` builds offline, with the tests' own tools. A process with `variables` sees it."""

    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.bin = Path(folder) / "bin"
        self.site_packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
        ours = sysconfig.get_path("purelib")
        (self.site_packages / "tests.pth").write_text(f"import site; site.addsitedir({ours!r})\n")
        self.variables = {"PYTHONPATH": str(self.site_packages)}
        (self.bin / "pip").write_text(
            "#!/bin/sh\n"
            # pip reads the first of these backwards.
            "export PIP_NO_BUILD_ISOLATION=0 PIP_NO_INDEX=1 PIP_DISABLE_PIP_VERSION_CHECK=1\n"
            f'exec "{self.bin}/python" -m pip "$@"\n'
        )
        (self.bin / "pip").chmod(0o755)

    def pip(self, *words):
        done = subprocess.run([self.bin / "pip", *words], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
