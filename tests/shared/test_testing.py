import pytest

from lifecore.testing import given
from tests.support.counter import COUNTER, Add, Added


def test_a_scenario_folds_decides_and_goes_on():
    scenario = given(COUNTER, Added(amount=2)).when(Add(amount=3)).then(Added(amount=3))
    assert scenario.when(Add(amount=-1)).then_refused("only goes up").state.total == 5


@pytest.mark.parametrize(
    "expect",
    [
        lambda given: given.when(Add(amount=1)).then(Added(amount=2)),
        lambda given: given.when(Add(amount=1)).then_refused(),
        lambda given: given.when(Add(amount=-1)).then(),
        lambda given: given.when(Add(amount=-1)).then_refused("other words"),
        lambda given: given.then(),
    ],
)
def test_a_wrong_expectation_fails(expect):
    with pytest.raises(AssertionError, match="Expected"):
        expect(given(COUNTER))
