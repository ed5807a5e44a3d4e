"""The API's routes for any entity."""

import json
from base64 import b64encode
from itertools import product

import pytest

JSON = {"Content-Type": "application/json"}


def lines(response):
    assert response.headers["content-type"] == "application/x-ndjson"
    return [json.loads(line) for line in response.text.splitlines()]


def send(http, name, command, headers=None, **fields):
    return http.post(
        f"/api/entities/{name}/commands", json={"command": command, **fields}, headers=headers
    )


def test_states_are_the_command_lines(http, lifectl):
    made = http.post("/api/entities", json={"kind": "pet", "name": "rex", "preset": "easy"})
    assert (made.status_code, made.json()["version"]) == (200, 1)
    fed = send(http, "rex", "feed")
    assert fed.headers["etag"] == '"2"'
    assert fed.json() == http.get("/api/entities/rex").json() == lifectl.json("show", "rex")
    assert http.get("/api/entities").json() == [fed.json()]
    assert http.get("/api/entities", params={"kind": "world"}).json() == []
    assert http.get("/api/entities/rex", params={"at": 1}).json() == made.json()


def test_a_repeat_under_one_key_has_no_further_effect(http, client):
    client.new_pet("rex")
    first, again = (send(http, "rex", "feed", {"Idempotency-Key": "meal"}) for _ in range(2))
    assert (again.status_code, again.json()) == (200, first.json())
    assert client.show("rex").state["version"] == 2
    assert http.get("/api/outcomes/meal").json() == first.json()


def test_if_match_is_the_expected_version(http, client):
    client.new_pet("rex")
    assert send(http, "rex", "feed", {"If-Match": '"1"'}).status_code == 200
    stale = send(http, "rex", "feed", {"If-Match": '"1"'})
    assert (stale.status_code, stale.json()["error"]["code"]) == (412, "conflict")
    assert send(http, "rex", "feed", {"If-Match": "soon"}).status_code == 400


def test_no_write_ignores_if_match(http, client):
    client.new_pet("rex")
    client.act("feed", "rex")
    stale, fresh = {"If-Match": '"1"'}, {"If-Match": '"2"'}
    for method, path, body, status in (
        ("DELETE", "entities/rex", None, 412),
        ("PATCH", "entities/rex", {"name": "max"}, 412),
        ("POST", "entities", {"kind": "pet", "name": "max"}, 400),
        ("POST", "entities/rex/forks", {"name": "max"}, 400),
        ("POST", "batches", {"commands": [{"name": "rex", "command": "feed"}]}, 400),
    ):
        assert http.request(method, f"/api/{path}", json=body, headers=stale).status_code == status
    assert [(each["name"], each["version"]) for each in client.states()] == [("rex", 2)]
    assert http.patch("/api/entities/rex", json={"name": "max"}, headers=fresh).status_code == 200
    assert http.delete("/api/entities/max", headers=fresh).status_code == 204


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "code"),
    [
        ("GET", "/api/entities/nobody", None, 404, "not_found"),
        ("GET", "/api/nowhere", None, 404, "not_found"),
        ("PUT", "/api/entities", None, 405, "bad_input"),
        ("GET", "/api/events?after=-1", None, 422, "bad_input"),
        ("GET", "/api/events?name=nobody", None, 404, "not_found"),
        ("POST", "/api/entities", b"{", 422, "bad_input"),
        ("POST", "/api/entities", b'{"kind": "pet"}', 422, "bad_input"),
        ("POST", "/api/entities", b'{"kind": "pet", "name": "a b"}', 400, "bad_input"),
        ("POST", "/api/entities", b'{"kind": "\\ud800", "name": "a"}', 400, "bad_input"),
        ("POST", "/api/entities", b'{"kind": "pet", "name": "rex"}', 409, "refused"),
        ("POST", "/api/entities/rex/commands", b'{"command": "fly"}', 400, "bad_input"),
        ("POST", "/api/entities/rex/commands", b'{"command": "pause"}', 409, "refused"),
    ],
)
def test_an_error_is_the_command_lines_object(http, client, method, path, body, status, code):
    client.new_pet("rex")
    answer = http.request(method, path, content=body, headers=JSON)
    error = answer.json()["error"]
    assert (answer.status_code, error["code"]) == (status, code)
    assert list(error) == ["code", "message", "id", "stored"]


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        ("entities", b'{"kind" 1}', "not valid JSON at offset 8: Expecting ':' delimiter."),
        ("entities", b"[]", "The body must be a JSON object"),
        ("entities", b'{"kind": "pet"}', '"name" is missing from the body.'),
        ("entities/w/forks", b'{"name": "a", "on": 1}', '"on" does not belong in the body.'),
        ("patterns/census", b'{"pattern": "a.rle"}', "To use a file, send its contents"),
        ("entities", b'{"kind": "pet", "name": "a", "rules": "a.toml"}', 'TOML as {"$base64"'),
        ("worlds/w/census?box=1", None, "^box must be X,Y,W,H"),
    ],
)
def test_advice_suits_http(http, client, path, body, words):
    client.new_world("w", "block")
    answer = http.request("POST" if body else "GET", f"/api/{path}", content=body, headers=JSON)
    assert words in "^" + answer.json()["error"]["message"]


def test_a_misspelt_parameter_is_refused(http, client):
    client.new_world("w", "glider")

    def message(method, path):
        answer = http.request(method, f"/api/{path}")
        assert answer.status_code == 400
        return answer.json()["error"]["message"]

    assert message("GET", "worlds/w/frame?gen=0") == (
        '"gen" is not a parameter of this route. '
        "Choose from: columns, generation, left, preview, rows, scale, top."
    )
    assert message("DELETE", "entities/w?dry_run=true").endswith("It takes none.")
    assert client.names() == ["w"]
    assert http.get("/healthz?from=monitor").status_code == 200


def test_a_command_need_not_be_waited_for(http, client):
    client.new_pet("rex")
    accepted = send(http, "rex", "feed", {"Prefer": "respond-async"}, metadata={"by": "ann"})
    assert accepted.status_code == 202
    assert http.get(accepted.headers["location"]).json()["version"] == 2
    (fed,) = lines(http.get("/api/entities/rex/events", params={"type": "Warmed"}))
    assert (fed["command_id"], fed["metadata"]) == (accepted.json()["id"], {"by": "ann"})


def test_a_batch_is_stored_whole_or_not_at_all(http):
    commands = [
        {"name": "ada", "kind": "pet", "command": "new"},
        {"name": "ada", "command": "feed"},
    ]
    bad = http.post("/api/batches", json={"commands": [*commands, {"name": "ada", "command": "x"}]})
    assert (bad.status_code, http.get("/api/entities").json()) == (400, [])
    assert http.post("/api/batches", json={"commands": commands}).json()["applied"] == 2


def test_history_can_be_read_forked_renamed_and_deleted(http, client):
    client.new_pet("rex")
    client.act("feed", "rex")
    assert [each["version"] for each in lines(http.get("/api/entities/rex/replay"))] == [1, 2]
    assert len(lines(http.get("/api/entities/rex/commands"))) == 2
    assert http.get("/api/entities/rex/verification").json() == {"difference": None}
    assert (
        http.post("/api/entities/rex/forks", json={"name": "twin", "at": 1}).json()["version"] == 1
    )
    assert http.patch("/api/entities/twin", json={"name": "zoë"}).json()["name"] == "zoë"
    assert http.get("/api/entities/zoë/status").json()["parent"] == "rex"
    assert http.delete("/api/entities/rex").status_code == 204
    assert [each["name"] for each in client.states()] == ["zoë"]


def test_a_file_travels_as_base64(http):
    pattern = {"$base64": b64encode(b"!Name: blinker\nOOO\n").decode()}
    made = http.post("/api/entities", json={"kind": "world", "name": "w", "pattern": pattern})
    assert made.json()["population"] == 3


def test_a_warning_goes_to_whoever_sent_the_pattern(http):
    def warnings(path, body, headers=None):
        answer = http.post(f"/api/{path}", json=body, headers=headers)
        assert answer.is_success
        return json.loads(answer.headers.get("lifectl-warnings", "[]"))

    cut_short = {"pattern": "x = 3, y = 1\n2o"}
    paste = {"command": "paste", "xy": "9,9", **cut_short}
    for found in (
        warnings("entities", {"kind": "world", "name": "w", **cut_short}),
        warnings("entities/w/commands", paste, {"Prefer": "respond-async"}),
        warnings("batches", {"commands": [{"name": "w", **paste}] * 2}),
    ):
        assert len(found) == 1 and 'no closing "!"' in found[0]
    assert warnings("entities/w/commands", paste | {"pattern": "block"}) == []


def test_a_plug_ins_commands_are_served_and_described(http):
    assert http.post("/api/entities", json={"kind": "counter", "name": "c"}).status_code == 200
    schemas = http.get("/openapi.json").json()["components"]["schemas"]
    assert {"$ref": "#/components/schemas/counter.add"} in schemas["PublicCommand"]["anyOf"]
    assert schemas["counter.add"]["properties"]["amount"]["type"] == "integer"
    assert send(http, "c", "add", amount=5).json()["total"] == 6  # It was made with 1.


def test_health_status_and_metrics(http):
    assert http.get("/healthz").json() == {"healthy": True}
    assert http.head("/healthz").status_code == 200
    assert http.get("/api/status").json()["workers"]
    assert "\nlifectl_" in http.get("/metrics").text


def test_no_value_in_any_field_of_any_command_is_a_fault(http, client):
    values = [None, True, -1, 1.5, 1e300, "", "\ud800", "\0", [], [[]], [None] * 4, {}, {"a": 1}]
    values += [{"$base64": "/w=="}, {"$base64": 1}]
    needed = {"xy": "0,0", "pattern": "block"}
    client.new_world("world", "block")
    faults = []
    for kind in client.kinds():
        for command in kind["commands"]:
            for field, value in product(command["fields"], values):
                fields = {name: needed[name] for name in command["fields"] if name in needed}
                line = {"name": kind["kind"], "kind": kind["kind"], "command": command["name"]}
                # The second line is bad, so the first is read and never stored.
                lines = [line | {"fields": fields | {field: value}}, line | {"command": "?"}]
                answer = http.post(
                    "/api/batches", content=json.dumps({"commands": lines}), headers=JSON
                )
                if answer.status_code not in (400, 413):
                    faults.append((kind["kind"], command["name"], field, value))
    assert faults == []
