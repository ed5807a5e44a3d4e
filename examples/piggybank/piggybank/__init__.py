"""A piggy bank, as a simulation for lifectl."""

from typing import Any, Literal

from pydantic import PositiveInt, TypeAdapter

from lifeservice import Decider, Frozen, Refusal, Simulation, one_of


class Opened(Frozen, frozen=True):
    type: Literal["Opened"] = "Opened"
    v: Literal[1] = 1


class Deposited(Frozen, frozen=True):
    type: Literal["Deposited"] = "Deposited"
    v: Literal[2] = 2
    amount: int
    giver: str


class Withdrawn(Frozen, frozen=True):
    type: Literal["Withdrawn"] = "Withdrawn"
    v: Literal[1] = 1
    amount: int


Event = Opened | Deposited | Withdrawn


class PiggyBank(Frozen, frozen=True):
    balance: int
    givers: dict[str, int]


def evolve(bank: PiggyBank | None, event: Event) -> PiggyBank:
    bank = bank or PiggyBank(balance=0, givers={})
    match event:
        case Opened():
            return bank
        case Deposited(amount=amount, giver=giver):
            givers = bank.givers | {giver: bank.givers.get(giver, 0) + amount}
            return PiggyBank(balance=bank.balance + amount, givers=givers)
        case Withdrawn(amount=amount):
            return PiggyBank(balance=bank.balance - amount, givers=bank.givers)


class Open(Frozen, frozen=True):
    """Start an empty piggy bank."""

    type: Literal["Open"] = "Open"


class Deposit(Frozen, frozen=True):
    """Put coins in."""

    type: Literal["Deposit"] = "Deposit"
    amount: PositiveInt
    giver: str = "me"


class Withdraw(Frozen, frozen=True):
    """Take coins out."""

    type: Literal["Withdraw"] = "Withdraw"
    amount: PositiveInt


Command = Open | Deposit | Withdraw


def decide(bank: PiggyBank | None, command: Command, now: int) -> list[Event] | Refusal:
    if isinstance(command, Open):
        return [Opened()]
    if bank is None:
        return Refusal("{name} is not open.", "Run: lifectl new piggybank {name}")
    match command:
        case Deposit(amount=amount, giver=giver):
            return [Deposited(amount=amount, giver=giver)]
        case Withdraw(amount=amount) if amount > bank.balance:
            return Refusal(f"{{name}} holds only {bank.balance}.", "Withdraw less.")
        case Withdraw(amount=amount):
            return [Withdrawn(amount=amount)]


DECIDER = Decider(
    kind="piggybank",
    commands=one_of(Open, Deposit, Withdraw),
    events=one_of(Opened, Deposited, Withdrawn),
    states=TypeAdapter(PiggyBank),
    decide=decide,
    evolve=evolve,
    view=PiggyBank.model_dump,
)


def add_giver(deposited: dict[str, Any]) -> dict[str, Any]:
    """Lift a `Deposited` from v1, which did not record who gave it."""
    return deposited | {"giver": "unknown"}


PIGGY_BANKS = Simulation(
    DECIDER,
    commands={"new": Open, "deposit": Deposit, "withdraw": Withdraw},
    state_version=2,
    upcasters={("Deposited", 1): add_giver},
)
