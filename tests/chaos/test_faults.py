import shutil
from pathlib import Path

import lifeservice
from tests.chaos.trial import run_trial


def test_nothing_is_lost_whatever_dies(tmp_path):
    report = run_trial(tmp_path, faults=13, seed=1)
    assert report.objections == []
    assert len(report.faults) == 11
    assert report.commands > 100


def test_the_trial_objects_to_a_log_without_its_version_check(tmp_path):
    copy = shutil.copytree(Path(lifeservice.__file__).parent, tmp_path / "broken" / "lifeservice")
    script = copy / "store" / "lua" / "commit.lua"
    before, found, rest = script.read_text().partition("  or count(uid, 'version') ~= version")
    assert found
    after = rest[rest.index("local stream") :]
    script.write_text(f"{before} then return 0 end\nversion = count(uid, 'version')\n{after}")
    report = run_trial(tmp_path, faults=6, seed=2, path=[str(copy.parent)], patience=5)
    assert any("its commands give" in each or "in-process" in each for each in report.objections)
