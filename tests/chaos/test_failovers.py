import re

from tests.chaos.failovers import Failovers
from tests.chaos.trial import run_trial


class TwoFailovers(Failovers):
    def server_faults(self):
        # Seed 1 deals the cut-off last. A client whose command is lost waits 30 s for its outcome.
        return [self.cut_off_primary_of_one, self.kill_primary_of_two]


def test_nothing_is_lost_in_a_failover(tmp_path, monkeypatch):
    monkeypatch.delenv("LIFECTL_REPLICAS", raising=False)
    report = run_trial(tmp_path, faults=2, seed=1, cluster_class=TwoFailovers)
    assert report.objections == []
    assert len(report.faults) == 2
    assert min(report.commands, report.records) > 10


def test_the_same_run_loses_a_command_if_no_replica_is_waited_for(tmp_path, monkeypatch):
    monkeypatch.setenv("LIFECTL_REPLICAS", "0")
    report = run_trial(tmp_path, faults=2, seed=1, patience=5, cluster_class=TwoFailovers)
    assert re.search(r"sent \d+ commands, and the log has 0", "\n".join(report.objections))
