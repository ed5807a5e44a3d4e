from piggybank import DECIDER, Deposit, Deposited, Opened, Withdraw, Withdrawn

from lifeservice import given

FIVE_COINS = given(DECIDER, Opened(), Deposited(amount=5, giver="gran"))


def test_a_deposit_adds_to_the_balance() -> None:
    after = FIVE_COINS.when(Deposit(amount=2)).then(Deposited(amount=2, giver="me"))
    assert (after.state.balance, after.state.givers) == (7, {"gran": 5, "me": 2})


def test_the_last_coin_can_be_withdrawn() -> None:
    after = FIVE_COINS.when(Withdraw(amount=5)).then(Withdrawn(amount=5))
    assert after.state.balance == 0


def test_an_overdraft_is_refused() -> None:
    FIVE_COINS.when(Withdraw(amount=6)).then_refused("holds only 5")
