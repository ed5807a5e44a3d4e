"""Command files, through the installed command."""

from pathlib import Path

import pytest

from lifeservice import Command
from lifeservice.errors import NotFound, Unreachable
from tests.support.pets import immortal

EXAMPLES = Path(__file__).parents[2] / "examples"


def types(client, name):
    return [command["type"] for command in client.commands(name)]


def counts(summary):
    return summary["submitted"], summary["applied"], summary["refused"]


def test_the_examples_run(lifectl, client):
    assert {file.name for file in EXAMPLES.glob("*.txt")} == {"first-days.txt", "menagerie.txt"}
    assert counts(lifectl.json("submit", EXAMPLES / "first-days.txt")) == (8, 8, 0)
    assert counts(lifectl.json("submit", EXAMPLES / "menagerie.txt")) == (7, 7, 0)
    states = {state["name"]: state for state in client.states()}
    assert (states["pip"]["age"], states["tortoise"]["lifespan"]) == (7, 200)
    assert (states["gun"]["population"], states["pond"]["generation"]) == (86, 1000)


def test_a_file_saved_by_any_editor_reads_the_same(lifectl, client, tmp_path):
    text = (
        "PET\u00a0NEW Zoë --PRESET=easy\r\n\r\n\t Feed  # meal\r\nlifectl Pet Clean\u200b\r\nPLAY"
    )
    (tmp_path / "care.txt").write_bytes(text.encode("utf-16"))
    lifectl("submit", tmp_path / "care.txt")
    assert types(client, "Zoë") == ["Create", "Feed", "Clean", "Play"]


def test_all_bad_lines_are_named_and_nothing_is_stored(lifectl, client):
    text = "feed\nfed\npet claen\npet feed nobody\nlife step w -n many\n\x1b[2J\n"
    report = lifectl("submit", "-", input=text, status=2).stderr.splitlines()
    assert [line.partition(":")[0] for line in report[:-1]] == [
        f"stdin, line {number}" for number in range(2, 7)
    ]
    assert 'Did you mean "feed"?' in report[0]
    assert 'Did you mean "pet clean"?' in report[1]
    assert "\\x1b" in report[4]
    assert client.states() == []


def test_bare_words_go_to_the_option_then_the_latest_egg_then_the_default(lifectl, client):
    lifectl("submit", "-", input="feed\npet new a\nclean\npet new b\nplay\n")
    lifectl("submit", "-", "--pet", "a", input="pet new c\nwait\n")
    assert {state["name"]: types(client, state["name"])[1:] for state in client.states()} == {
        "tama": ["Feed"],
        "a": ["Clean", "Wait"],
        "b": ["Play"],
        "c": [],
    }


def test_refusals_are_named_by_line_and_do_not_stop_the_rest(lifectl, client):
    done = lifectl("submit", "-", input="pet new a\n" + "wait\n" * 15 + "pet new b\n", status=1)
    assert done.stdout == "17 submitted, 16 applied, 1 refused.\n"
    assert done.stderr.startswith("stdin, line 16: a died of hunger")
    assert client.show("b").state["stage"] == "egg"


def test_an_id_makes_a_repeat_harmless_and_other_contents_an_error(lifectl, client):
    immortal(client, "rex")
    assert lifectl("submit", "-", "--id", "k", "--no-wait", input="feed\nplay").stdout == "k\n"
    assert counts(lifectl.json("outcome", "k")) == (2, 2, 0)
    assert counts(lifectl.json("submit", "-", "--id", "k", input="FEED\r\nplay\r\n")) == (2, 2, 0)
    assert "something else" in lifectl("submit", "-", "--id", "k", input="feed", status=2).stderr
    lifectl("submit", "-", input="feed\nplay")
    assert client.show("rex").state["age"] == 4


def test_a_submit_cut_off_half_way_is_finished_by_its_repeat(client, monkeypatch):
    immortal(client, "rex")
    lines = [Command(None, "wait")] * 3500
    log = client.stores.log
    append_many = log.append_many

    def cut_off(requests, _):
        append_many(requests[:2])
        if requests:
            raise Unreachable("cut")
        return []

    with monkeypatch.context() as patch:
        patch.setattr(log, "append_many", cut_off)
        with pytest.raises(Unreachable):
            client.store_batch(lines, id="k")
    with pytest.raises(NotFound, match="Only part"):
        client.summary("k")
    immortal(client, "newcomer")  # The default pet was resolved once, so this changes nothing.
    client.store_batch(lines, id="k")
    assert client.summary("k").applied == 3500
    assert [each["line"] for each in client.commands("rex")][1:] == list(range(1, 3501))
