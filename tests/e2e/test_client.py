"""The public client, as a program uses it."""

import io
from datetime import timedelta
from pathlib import Path
from uuid import uuid4

import pytest

import lifeservice
from lifeservice import BadCommands, BadInput, Command, NotFound
from tests.support.pets import immortal


def test_every_public_name_is_in_the_manual():
    manual = "".join(page.read_text() for page in (Path(__file__).parents[2] / "docs").glob("*.md"))
    methods = [name for name, value in vars(lifeservice.Client).items() if callable(value)]
    for name in [*lifeservice.__all__, *(name for name in methods if name[0] != "_")]:
        assert getattr(lifeservice, name, None) or name in methods
        assert f"`{name}`" in manual or f"`{name}(" in manual, name


def test_a_pet_takes_rules_and_a_tick(client, tmp_path):
    (tmp_path / "rules.toml").write_text("lifespan = 500")
    for name, rules in (("a", {"lifespan": 500}), ("b", tmp_path / "rules.toml")):
        state = client.new_pet(name, rules=rules, tick=timedelta(minutes=1)).state
        assert (state["lifespan"], state["turn_seconds"]) == (500, 60)
    assert client.hint("a")["outlook"] in ("old_age", "safe", "unknown")


def test_values_that_a_program_would_pass_work(client, tmp_path):
    (tmp_path / "a.rle").write_text("x = 3, y = 1\n3o!")
    assert client.new_world("w", tmp_path / "a.rle").state["population"] == 3
    immortal(client, "rex")
    id = uuid4()
    assert client.act("feed", "rex", id=id) == client.outcome(id)
    assert client.show("rex", at="1").state["age"] == 0
    with pytest.raises(NotFound, match="did not exist yet"):
        client.show("rex", at="2h")


@pytest.mark.parametrize(
    "call",
    [
        lambda client: client.act("feed", 7),
        lambda client: client.act("dance"),
        lambda client: client.act("feed", id=object()),
        lambda client: client.act("feed", timeout=[]),
        lambda client: client.new_pet("x", tick="soon"),
        lambda client: client.new_pet("x", tick=-1),
        lambda client: client.new_pet("x", rules=7),
        lambda client: client.new_world("x", size=5),
        lambda client: client.new_world("x", density=[]),
        lambda client: client.new_world("x", seed=1.5),
        lambda client: client.new_world("x", Path("missing.rle")),
        lambda client: client.step("x", 1.5),
        lambda client: client.show("x", at=1.5),
        lambda client: client.fork("x", "y", at=1.5),
        lambda client: client.submit(["feed"]),
        lambda _: lifeservice.step([[1]], rule="B3/S23:T8,8"),
    ],
)
def test_other_values_are_bad_input_that_blames_no_flag(client, call):
    with pytest.raises(BadInput) as caught:
        call(client)
    assert "--" not in caught.value.message
    assert client.states() == []


def test_a_batch_is_stored_whole_or_not_at_all(client):
    good = [Command("rex", "new", kind="pet"), Command("rex", "feed"), Command(None, "pause")]
    with pytest.raises(BadCommands) as caught:
        client.submit([*good, Command("rex", "step"), Command("nobody", "feed")])
    assert [number for number, _ in caught.value.problems] == [4, 5]
    assert client.states() == []
    progress = []
    summary = client.submit(
        [*good[:2], Command("rex", "pause")], id="b", on_progress=progress.append
    )
    assert (summary.applied, summary.refused, summary.problems[0][0]) == (2, 1, 3)
    assert progress[-1] == {"done": 3, "total": 3}
    assert (client.is_stored("b"), client.is_stored("c"), client.summary("c")) == (
        True,
        False,
        None,
    )


def test_a_backup_goes_to_a_file_object_and_back(client):
    immortal(client, "rex")
    assert client.backup(file := io.BytesIO()) == {"entities": 1, "events": 1}
    client.delete("rex")
    assert client.restore(io.BytesIO(file.getvalue())) == {"entities": 1, "events": 1}
    assert [(each.name, each.version) for each in client.entities()] == [("rex", 1)]
    assert client.status()["running"]
