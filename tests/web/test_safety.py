"""What the server refuses."""

import subprocess
from base64 import b64encode

import httpx
import pytest
from starlette.datastructures import Headers

from lifeservice.web import limits
from lifeservice.web.access import Access
from lifeservice.web.errors import Forbidden
from tests.support.processes import Lifectl, eventually
from tests.web.serving import serving


def test_only_the_page_and_healthz_need_no_token(server, http):
    paths = [*http.get("/openapi.json").json()["paths"], "/openapi.json"]
    with httpx.Client(base_url=server.url, trust_env=False) as anonymous:
        assert [path for path in paths if anonymous.get(path).status_code != 401] == ["/healthz"]
        wrong = anonymous.get("/api/entities", headers={"Authorization": "Bearer guess"})
        assert (wrong.status_code, wrong.json()["error"]["code"]) == (401, "unauthorized")
        page = anonymous.get("/")
        assert page.status_code == 200
        assert "default-src 'none'" in page.headers["content-security-policy"]
        assert server.token not in page.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "null"},
        {"Origin": "https://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "example.test"},
        {"Host": "localhost.example.test", "Origin": "http://localhost.example.test"},
    ],
)
def test_another_site_is_refused_even_with_the_token(http, client, headers):
    made = http.post("/api/entities", json={"kind": "pet", "name": "rex"}, headers=headers)
    assert (made.status_code, client.states()) == (403, [])
    assert http.get("/", headers=headers).status_code == 403


def test_beyond_loopback_addresses_and_allowed_names_are_answered():
    access = Access("token", frozenset({"life.example.test"}), is_loopback=False)
    for host in ("192.0.2.7:8323", "[2001:db8::1]:8323", "life.example.test"):
        access.check(Headers({"host": host, "origin": f"https://{host}"}), needs_token=False)
    with pytest.raises(Forbidden):
        access.check(Headers({"host": "example.test"}), needs_token=False)


def test_a_large_body_is_refused_whether_or_not_it_states_its_length(http):
    piece, json = b" " * (1 << 20), {"Content-Type": "application/json"}
    pieces = [piece] * (limits.BODY_BYTES // len(piece) + 1)
    for body in (b"".join(pieces), iter(pieces)):
        assert http.post("/api/entities", content=body, headers=json).status_code == 413
    small = iter([b'{"kind": "pet",', b'"name": "rex"}'])
    assert http.post("/api/entities", content=small, headers=json).status_code == 200


def test_work_past_the_limits_is_refused(http, client):
    client.new_world("w", size=(256, 256))
    step = http.post("/api/entities/w/commands", json={"command": "step", "generations": "1e12"})
    frame = http.get("/api/worlds/w/frame", params={"columns": 4096, "rows": 4096})
    grid = http.post("/api/entities", json={"kind": "world", "name": "x", "size": "32768x32768"})
    assert [answer.status_code for answer in (step, frame, grid)] == [413] * 3
    assert client.entity("w").version == 1


def test_no_field_names_a_file(http, client, tmp_path):
    (pattern := tmp_path / "p.rle").write_text("x = 3, y = 1\n3o!")
    (rules := tmp_path / "rules.toml").write_text("lifespan = 99")
    (table := tmp_path / "Mine.rule").write_text(
        "@RULE Mine\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,0\n"
    )
    header = b64encode(f"x = 1, y = 1, rule = {table}\no!".encode()).decode()
    for fields in (
        {"kind": "world", "pattern": str(pattern)},
        {"kind": "world", "pattern": "glider", "rule": str(table)},
        {"kind": "world", "pattern": "glider", "rule": str(table.with_suffix(""))},
        {"kind": "world", "pattern": {"$base64": header}},
        {"kind": "pet", "rules": str(rules)},
    ):
        assert http.post("/api/entities", json={"name": "x", **fields}).status_code == 400, fields
    assert client.states() == []
    client.new_world("w", "glider")
    for fields in (
        {"command": "rule", "rule": str(table)},
        {"command": "paste", "pattern": str(pattern), "xy": "0,0"},
    ):
        assert http.post("/api/entities/w/commands", json=fields).status_code == 400, fields
    for fields in ({"pattern": str(pattern)}, {"pattern": "glider", "rule": str(table)}):
        assert http.post("/api/patterns/frame", json=fields).status_code == 400, fields
    assert client.set_rule("w", table).state["rule"] == "Mine", "a program here may name it"


def test_the_token_can_be_fixed_and_a_taken_port_is_explained(lifectl, server):
    fixed = Lifectl(lifectl.home, LIFECTL_TOKEN="open&sesame")
    with serving(fixed, "--allow-host", "life.example.test", stderr=subprocess.PIPE) as own:
        assert (own.token, own.link) == ("open&sesame", f"{own.url}/#token=open%26sesame")
        with own.http() as http:
            assert http.get("/api/kinds", headers={"Host": "life.example.test"}).status_code == 200
        own.process.terminate()
        assert own.process.communicate()[1] == ""
    assert "--port 0" in lifectl("serve", "--port", server.port, status=2).stderr


def test_listening_beyond_loopback_warns_and_open_starts_a_browser(lifectl, tmp_path):
    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    browser.chmod(0o755)
    runner, opened = Lifectl(lifectl.home, BROWSER=str(browser)), tmp_path / "opened"
    with serving(runner, "--host", "0.0.0.0", "--open", stderr=subprocess.PIPE) as own:
        assert "TLS" in own.process.stderr.readline()
        assert eventually(lambda: opened.exists() and opened.read_text()) == f"{own.link}\n"
