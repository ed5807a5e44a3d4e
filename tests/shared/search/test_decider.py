import random
from collections import Counter
from itertools import pairwise

import pytest

from lifecore.search.commands import Cancel, Report, Run
from lifecore.search.decider import SEARCH
from lifecore.search.events import Created, RunCancelled, RunFinished, RunStarted, Tallied
from lifecore.search.facts import Patterns, Soups
from lifecore.search.tally import Tally, merged
from lifecore.testing import given

CREATED = Created(rule="B3/S23", source=Soups(symmetry="C1", root="k_"))
STARTED = RunStarted(soups=100)


def soup(index):
    """The tally of one made-up soup."""
    dice = random.Random(index)
    objects = Counter(f"xs{int(dice.paretovariate(1))}" for _ in range(dice.randrange(6)))
    samples, longest = dict.fromkeys(objects, (index,)), [(dice.randrange(20), index)]
    return Tally(first=index, stop=index + 1, objects=objects, samples=samples, longest=longest)


def tally(first, stop):
    return merged(first, map(soup, range(first, stop)))


@pytest.mark.parametrize("seed", range(5))
def test_the_state_does_not_depend_on_how_the_soups_were_cut(seed):
    cuts = [0, *sorted(random.Random(seed).sample(range(1, 100), 3 * seed)), 100]
    search = given(SEARCH, CREATED, STARTED)
    for first, stop in pairwise(cuts):
        search = search.when(Report(tally=tally(first, stop)))
    view, soups = SEARCH.view(search.state), list(map(soup, range(100)))
    assert view["objects"] == sum((Counter(each.objects) for each in soups), Counter())
    for code, seeds in view["samples"].items():
        assert seeds == [f"k_{each.first}" for each in soups if code in each.objects][:3]
    by_lifespan = sorted(soups, key=lambda each: -each.longest[0].generations)
    assert [each["seed"] for each in view["longest"]] == [f"k_{s.first}" for s in by_lifespan[:10]]


@pytest.mark.parametrize("span", [(0, 10), (5, 20), (11, 20), (10, 101)])
def test_a_report_that_repeats_skips_or_overshoots_is_refused(span):
    search = given(SEARCH, CREATED, STARTED).when(Report(tally=tally(0, 10)))
    search.when(Report(tally=tally(*span))).then_refused("wants those soups")


def test_an_event_holds_only_the_samples_that_are_news():
    first = {"first": 0, "stop": 5, "objects": {"a": 9, "b": 1}}
    later = {"first": 5, "stop": 9, "objects": {"a": 4, "b": 4}}
    search = given(SEARCH, CREATED, STARTED, Tallied(**first, samples={"a": (0, 1, 2), "b": (3,)}))
    report = Report(
        tally=Tally(**later, samples={"a": (5, 6, 7), "b": (5, 6, 7)}), reason="cancelled"
    )
    search.when(report).then(
        Tallied(**later, samples={"b": (5, 6)}), RunFinished(reason="cancelled")
    )


def test_a_run_goes_on_from_the_soups_counted():
    search = given(SEARCH, CREATED, STARTED, Tallied(**dict(tally(0, 7))), RunFinished())
    running = search.when(Run()).then(RunStarted(soups=10_000)).state.running
    assert (running.number, running.start, running.goal) == (2, 7, 10_007)
    search.when(Run(soups=10**18)).then_refused("1e18")


def test_a_cancel_hits_only_the_run_that_it_names():
    running = given(SEARCH, CREATED, STARTED)
    running.when(Cancel(run=1)).then(RunCancelled(run=1)).when(Cancel(run=1)).then()
    running.when(Report(reason="done")).when(Run()).when(Cancel(run=1)).then_refused("no run")


def test_a_search_of_patterns_ends_with_its_last_and_names_its_samples():
    created = Created(rule="B3/S23", source=Patterns(count=2, page_size=64, digest="00"))
    search = given(SEARCH, created).when(Run(soups=9)).then(RunStarted(soups=2))
    found = Tally(stop=2, objects={"a": 1}, samples={"a": (1,)}, names={0: "left", 1: "right"})
    search = search.when(Report(tally=found, reason="done"))
    assert SEARCH.view(search.state)["samples"] == {"a": ["right"]}
    search.when(Run()).then_refused("all its patterns")
