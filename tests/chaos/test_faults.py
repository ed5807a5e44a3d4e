import shutil
from pathlib import Path

import lifeservice
from tests.chaos.trial import run_trial


def test_nothing_is_lost_whatever_dies(tmp_path):
    report = run_trial(tmp_path, faults=15, seed=1)
    assert report.objections == []
    assert len(report.faults) == 13
    assert min(report.commands, report.records) > 100


def replace(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))


def test_the_trial_objects_to_each_fault_of_a_broken_copy(tmp_path):
    copy = shutil.copytree(Path(lifeservice.__file__).parent, tmp_path / "broken" / "lifeservice")
    script = copy / "store" / "lua" / "commit.lua"
    # A worker that lost a race commits all the same.
    replace(script, " or table.concat(found, ' ', 1, 4) ~= as_read", "")
    # The feed gets only a commit's first event, readers skip, and projections count twice.
    replace(script, "before + 1, version - before)", "before + 1, 1)")
    replace(copy / "runtime" / "feed.py", "self._feed.pages(after,", "self._feed.pages(after + 1,")
    replace(
        copy / "runtime" / "projections.py",
        "pages(checkpoint.position,",
        "pages(max(checkpoint.position - 1, 0),",
    )
    report = run_trial(tmp_path, faults=6, seed=2, path=[str(copy.parent)], patience=5)
    objections = "\n".join(report.objections)
    assert "its commands give" in objections or "in-process" in objections
    assert "the feed does not have the events" in objections
    assert "the follower missed" in objections
    assert "the subscription missed" in objections
    assert "digests, as it was kept up, is not a fold" in objections
