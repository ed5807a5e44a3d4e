"""Frames, and the other routes that read worlds and patterns."""

import json

import numpy as np
import pytest

from lifecore.life.cells.geometry import PLANE, Box, Topology
from lifeservice import step
from lifeservice.web.frames import Window


def decoded(response):
    facts = json.loads(response.headers["lifectl-frame"])
    rows = np.frombuffer(response.content, np.uint8).reshape(facts["rows"], -1)
    is_packed = facts["encoding"] == "bits"
    return facts, np.unpackbits(rows, axis=1, count=facts["columns"]) if is_packed else rows


def frame(http, name, **query):
    return decoded(http.get(f"/api/worlds/{name}/frame", params=query))


@pytest.fixture
def soup(client):
    client.new_world("soup", size=(60, 40), topology="torus", seed=1, density=0.5)
    return client.cells("soup")


def test_a_frame_is_the_cells_or_their_density(http, soup):
    facts, pixels = frame(http, "soup")
    assert (facts["left"], facts["top"], facts["population"]) == (-30, -20, soup.sum())
    assert (pixels == soup).all()
    assert (
        frame(http, "soup", left=0, top=-20, columns=9, rows=5, scale=1)[1] == soup[:5, 30:39]
    ).all()
    shares = soup.reshape(10, 4, 15, 4).mean(axis=(1, 3))
    assert (frame(http, "soup", scale=4)[1] == np.ceil(shares * 255)).all()


def test_the_future_is_given_only_as_a_preview_and_follows_edits(http, client, soup):
    assert http.get("/api/worlds/soup/frame", params={"generation": 2}).status_code == 404
    assert (
        frame(http, "soup", generation=2, preview=True)[1] == step(soup, 2, topology="torus")
    ).all()
    assert client.entity("soup").version == 1
    client.clear("soup")
    assert frame(http, "soup", generation=3, preview=True)[0]["population"] == 0


def test_an_unchanged_frame_is_not_sent_again_but_a_new_world_of_the_name_is(http, client, soup):
    held = {"If-None-Match": http.get("/api/worlds/soup/frame").headers["etag"]}
    assert http.get("/api/worlds/soup/frame", headers=held).status_code == 304
    client.rename("soup", "old")
    client.new_world("soup", "block")
    assert decoded(http.get("/api/worlds/soup/frame", headers=held))[0]["population"] == 4


def test_a_window_is_cut_to_the_live_cells_and_spares_a_large_step():
    assert Window(1000, 1000, 1, (0, 0)).viewport(PLANE, Box(5, 6, 3, 2)).box == Box(5, 6, 3, 2)
    far = Window(100, 100).viewport(PLANE, Box(-(2**60), 0, 2**61, 1))
    assert (far.scale, far.columns, far.rows) == (2**55, 64, 1)
    grid, whole = Topology(16384, 16384), Window(1024, 1024, 16)
    assert [whole.viewport(grid, grid.box, stepping).scale for stepping in (False, True)] == [
        16,
        64,
    ]


def test_populations_and_a_part_as_a_file(http, client):
    client.new_world("gun", "gosper-gun")
    client.step("gun", 30)
    samples = http.get("/api/worlds/gun/populations", params={"samples": 2}).json()
    assert (samples[0], samples[-1]) == (
        {"generation": 0, "population": 36},
        {"generation": 30, "population": 41},
    )
    part = http.get("/api/worlds/gun/export", params={"generation": 0, "box": "0,0,4,9"})
    assert part.text.endswith("2o$2o!\n")
    assert http.get("/api/worlds/gun/export", params={"format": "png"}).content[1:4] == b"PNG"


def test_a_pattern_that_is_not_stored_has_a_frame(http):
    assert "glider" in [each["name"] for each in http.get("/api/patterns").json()]
    _, pixels = decoded(http.post("/api/patterns/frame", json={"pattern": "glider"}))
    assert pixels.tolist() == [[0, 1, 0], [0, 0, 1], [1, 1, 1]]


def test_a_pattern_or_a_part_of_a_world_is_identified_and_counted(http, client):
    assert http.post("/api/patterns/identity", json={"pattern": "blinker"}).json()["period"] == 2
    client.new_world("w", "block")
    client.paste("w", "beehive", (10, 0))
    counted = http.get("/api/worlds/w/census", params={"box": "5,-5,20,20"}).json()
    assert (counted["objects"], counted["names"]) == ({"xs6_696": 1}, {"xs6_696": "beehive"})
