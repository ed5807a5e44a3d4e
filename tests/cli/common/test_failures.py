import pytest

from lifectl.app import run


def test_our_own_advice_is_not_redacted(capsys):
    assert run(["--url", "not-a-url", "pet", "list"]) == 2
    assert "USER:PASSWORD@ goes before the host" in capsys.readouterr().err


@pytest.mark.parametrize("password", ["hunter2", "hunter2 x", "hunter2" * 40])
@pytest.mark.parametrize("command", [["pet", "list"], ["life", "run"], ["submit"], []])
def test_a_password_in_a_stray_argument_is_not_printed(
    capsys, tmp_path, monkeypatch, command, password
):
    monkeypatch.setenv("LIFECTL_HOME", str(tmp_path))
    assert run([*command, "--json", f"redis://:{password}@127.0.0.1:1"]) == 2
    printed = capsys.readouterr()
    assert printed.err and "hunter2" not in printed.out + printed.err
