"""Finding `.rule` files: beside a pattern, in the folders of LIFECTL_RULES, then in Golly's."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from lifecore.errors import BadInput
from lifecore.life.rules.tables.lookup import MOST_BYTES, RuleFile
from lifecore.text import quote
from lifeservice.files import read_file
from lifeservice.settings import is_untrusted


@dataclass(frozen=True)
class RuleFiles:
    """The `Tables` of this machine. For an untrusted request, it follows no path that was given."""

    pattern_folder: Path | None = None

    def beside(self, pattern: str | Path) -> "RuleFiles":
        return self if is_untrusted() else RuleFiles(_expanded(pattern).parent)

    def at(self, path: str) -> RuleFile:
        if is_untrusted():
            raise BadInput(
                "A rule cannot be a file's path here. Give its text, or the name of a table in "
                "the server's LIFECTL_RULES."
            )
        return RuleFile(path, read_file(Path(path), MOST_BYTES))

    def named(self, name: str, *, installed: bool) -> RuleFile | None:
        for folder in self._folders(installed):
            if os.access(path := folder / f"{name}.rule", os.F_OK) and path.is_file():
                return RuleFile(
                    path.name if is_untrusted() else str(path), read_file(path, MOST_BYTES)
                )
        return None

    def missing(self, name: str) -> str:
        if is_untrusted():
            return f"the server has no table {name}.rule."
        folders = ", ".join(quote(str(each.absolute()), 200) for each in self._folders(True))
        where = f"is in none of these folders: {folders}" if folders else "has no folder to be in"
        return (
            f"it is not built in, and {name}.rule {where}. "
            "Put that file beside the pattern, add its folder to LIFECTL_RULES, "
            "or give its path as the rule."
        )

    def names(self) -> list[str]:
        """Return the name of each `.rule` file that can be found."""
        found = {path.stem for folder in self._folders(True) for path in folder.glob("*.rule")}
        return sorted(found, key=str.lower)

    def _folders(self, installed: bool) -> list[Path]:
        folders = [self.pattern_folder] if self.pattern_folder else []
        listed = os.environ.get("LIFECTL_RULES", "").split(os.pathsep)
        folders += [_expanded(each) for each in listed if each]
        if installed and (bgolly := shutil.which("bgolly")):
            folders.append(Path(bgolly).resolve().parent.parent / "share" / "golly" / "Rules")
        return folders


def _expanded(path: str | Path) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError:  # ~ and a user that does not exist
        return Path(path)
