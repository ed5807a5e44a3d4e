"""Edits through the real service."""

import random
from dataclasses import dataclass, replace

import numpy as np
import pytest

from lifecore.life.cells.geometry import Box, Topology, Viewport
from lifecore.life.cells.multistate import from_states
from lifecore.life.engines import reference
from lifecore.life.rules.text import parse_rule
from lifecore.world import patches
from lifeservice import BadInput, Command, Conflict, Failed, Pattern, Refused
from lifeservice.simulations.worlds.editing.job import EDITS_A_CHECKPOINT
from lifeservice.simulations.worlds.storage import replay
from lifeservice.store import keys

REACH = 200
"""No cell of the model gets this far from the centre of an unbounded axis."""


@dataclass(frozen=True)
class Model:
    """A world as one array, with every earlier state that still stands behind it."""

    cells: np.ndarray
    topology: Topology
    rule: str
    generation: int = 0
    before: "Model | None" = None

    @property
    def box(self):
        return Box.centred(*self.cells.shape[::-1])

    def then(self, **changes):
        return replace(self, before=self, **changes)

    def stepped(self, generations):
        box, rule = self.box, parse_rule(self.rule)[0]
        grid = replace(self.topology, width=box.width, height=box.height)
        cells = reference.step(self.cells, rule, generations, topology=grid)
        return self.then(cells=cells, generation=self.generation + generations)

    def at(self, generation):
        model = self
        while model.generation > generation:
            model = model.before
        return (
            model.stepped(generation - model.generation) if generation > model.generation else model
        )

    def part(self, cells, x, y, width, height):
        x, y = x - self.box.left, y - self.box.top
        return cells[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]

    def facts(self):
        digest = from_states(self.cells, self.box.left, self.box.top).digest()
        rule = parse_rule(self.rule)[0]
        return {
            "generation": self.generation,
            "population": np.count_nonzero(self.cells),
            "digest": f"{digest:016x}",
            "rule": str(rule),
            "states": rule.states,
        }


def cropped(cells):
    ys, xs = np.nonzero(cells)
    return cells[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1] if len(ys) else cells[:0, :0]


def act(rng, client, name, model, rules):
    """Send a random command, and return what it should make of the model."""
    cells, states = model.cells.copy(), parse_rule(model.rule)[0].states
    x, y = rng.randint(-10, 0), rng.randint(-10, 0)
    match rng.choice(["set", "clear", "paste", "paste", "rule", "step", "step", "undo", "undo"]):
        case "set":
            state = rng.randrange(states)
            places = [(x + rng.randrange(9), y + rng.randrange(9)) for _ in range(12)]
            for place in places:
                model.part(cells, *place, 1, 1)[:] = state
            client.set_cells(name, places, state)
        case "clear":
            box, outside = (x, y, rng.randint(1, 30), rng.randint(1, 30)), rng.random() < 0.4
            if outside:
                cells[:] = 0
            model.part(cells, *box)[:] = model.part(model.cells, *box) * outside
            client.clear(name, box, outside=outside)
        case "paste":
            pattern = np.array([[rng.random() < 0.5 for _ in range(7)] for _ in range(4)], np.uint8)
            how = {"advance": rng.choice([0, 0, 2]), "flip": rng.choice([None, "x", "y"])}
            how |= {"rotate": 90 * rng.randrange(4), "mode": rng.choice(["or", "xor", "copy"])}
            how["advance"] *= not parse_rule(model.rule)[0].b0  # The model does not emulate B0.
            new = reference.step(np.pad(pattern, 8), parse_rule(model.rule)[0], how["advance"])
            new = np.flip(new, {None: (), "x": 1, "y": 0}[how["flip"]])
            new = cropped(np.rot90(new, -how["rotate"] // 90))
            old = model.part(cells, x, y, *new.shape[::-1])
            ways = {"or": np.where(new, new, old), "xor": np.where(old, old * (new == 0), new)}
            old[:] = ways.get(how["mode"], new)
            client.paste(name, pattern, (x, y), **how)
        case "rule":
            rule = rng.choice(rules)
            if cells.max() >= parse_rule(rule)[0].states:
                with pytest.raises(Refused, match="has cells in state"):
                    client.set_rule(name, rule)
                return model
            client.set_rule(name, rule)
            return model.then(rule=rule)
        case "step":
            client.step(name, generations := rng.randrange(6))
            return model.stepped(generations)
        case "undo" if model.before:
            client.undo(name)
            return model.before
        case "undo":
            with pytest.raises(Refused, match="no edit or step to undo"):
                client.undo(name)
            return model
    return model.then(cells=cells)


def forget_caches(client, name):
    uid, stores = client.entity(name).uid, client.stores
    stores.log.redis.delete(keys.part(uid, "cache"))
    for key in stores.scratch.scan_iter(f"lifectl:*{uid}*"):
        if b":entity:" not in key:
            stores.scratch.delete(key)


def check_cells(found, model):
    assert found.dtype == (np.uint8 if model.facts()["states"] > 2 else bool)
    expected = model.cells if model.topology.finite else cropped(model.cells)
    assert np.array_equal(found if model.topology.finite else cropped(found), expected)


WORLDS = [
    ("", ["B3/S23", "B36/S23"]),
    (":K70*,40", ["B2/S/3", "B3/S23", "WireWorld"]),
]
MORE_WORLDS = [
    (":T70,40", ["B3/S23", "B3/S2-i34q", "R2,C0,M0,S4..7,B5..6,NM"]),
    (":P40,0", ["B3/S23", "B2/S34H"]),
    (":S41", ["B3/S23", "345/2/4", "B03/S23"]),
    ("", ["345/2/4", "B3/S23", "WireWorld"]),
]


def play(client, grid, rules, seed, actions):
    rng, topology = random.Random(seed), parse_rule(rules[0] + grid)[1] or Topology()
    empty = np.zeros((topology.height or REACH, topology.width or REACH), np.uint8)
    version = client.new_world("w0", empty=True, rule=rules[0] + grid).state["version"]
    worlds = {"w0": {version: Model(empty, topology, rules[0])}}
    for _ in range(actions):
        versions = worlds[name := rng.choice(list(worlds))]
        model, chance, fork = versions[max(versions)], rng.random(), f"w{len(worlds)}"
        if chance < 0.03:
            state = client.fork(name, fork, at=(at := rng.choice(list(versions)))).state
            worlds[fork] = {state["version"]: versions[at]}
        elif chance < 0.06:
            state = client.fork(
                name, fork, generation=(at := rng.randint(0, model.generation))
            ).state
            worlds[fork] = {state["version"]: model.at(at)}
        elif chance < 0.15:
            forget_caches(client, name)
        else:
            model = act(rng, client, name, model, rules)
            versions[client.show(name).state["version"]] = model
    return worlds


def check_worlds(client, worlds):
    for name, versions in worlds.items():
        for version, model in versions.items():
            assert model.facts().items() <= client.show(name, at=version).state.items()
            check_cells(client.cells(name, at=version), model)
        history = client.watch(name).history
        for board in history.boards(0, model.generation):
            assert model.at(board.generation).facts().items() <= history.state(board).items()
        assert client.verify(name) is None


@pytest.mark.parametrize(("grid", "rules"), WORLDS)
def test_random_edits_steps_undos_and_forks_agree_with_a_plain_model(client, grid, rules):
    check_worlds(client, play(client, grid, rules, seed=len(grid), actions=50))


@pytest.mark.slow
@pytest.mark.parametrize("seed", [100])
@pytest.mark.parametrize(("grid", "rules"), WORLDS + MORE_WORLDS)
def test_longer_random_histories(client, grid, rules, seed):
    check_worlds(client, play(client, grid, rules, seed, actions=100))


def test_edits_survive_a_backup(client, lifectl, tmp_path):
    worlds = play(client, "", ["B3/S23", "B36/S23"], seed=7, actions=25)
    lifectl("backup", tmp_path / "all.backup")
    for name in worlds:
        client.delete(name)
    lifectl("restore", tmp_path / "all.backup")
    check_worlds(client, worlds)


def test_a_large_grid_is_edited_in_bands_and_stepped_from_any_epoch(client):
    client.new_world("w", size=(2100, 2090), topology="torus", seed=1)
    model = Model(client.cells("w").astype(np.uint8), Topology(2100, 2090, True), "B3/S23")

    def check():
        assert model.facts().items() <= client.show("w").state.items()
        assert np.array_equal(client.cells("w"), model.cells)
        tiles = np.pad(model.cells > 0, ((0, 22), (0, 12))).reshape(33, 64, 33, 64).mean((1, 3))
        seen = client.watch("w").frame(Viewport(-1050, -1045, 33, 33, 64)).density_map
        assert np.argwhere(~np.isclose(seen, tiles)).tolist() == []

    for box, outside in (((-900, -1045, 70, 300), False), ((-1000, -999, 1990, 1900), True)):
        cells = np.zeros_like(model.cells) if outside else model.cells.copy()
        model.part(cells, *box)[:] = model.part(model.cells, *box) * outside
        client.clear("w", box, outside=outside)
        for corner in ((-1050, -1045), (1049, 1044)):
            model.part(cells, *corner, 1, 1)[:] = 1
        client.set_cells("w", [(-1050, -1045), (1049, 1044)])
        model = model.then(cells=cells)
        check()
        if outside:
            forget_caches(client, "w")
        client.step("w", 2)
        model = model.stepped(2)
        check()
    client.undo("w")
    model = model.before
    check()
    client.step("w", 0)
    client.set_cells("w", [(-1050, -1045)])
    client.set_rule("w", "B2/S/3")
    client.set_cells("w", [(0, 0)], 2)
    model.part(model.cells, 0, 0, 1, 1)[:] = 2
    model = model.then(rule="B2/S/3")
    check()
    assert client.submit([Command("w", "rule", {"rule": "Life"})]).refused == 1
    assert client.verify("w") is None


def test_the_past_is_replayed_from_a_recent_edit(client, monkeypatch):
    client.new_world("w", size=(64, 64), seed=1)
    pairs = ((Command("w", "set", {"xy": (n, 0)}), Command("w", "step")) for n in range(30))
    client.submit([command for pair in pairs for command in pair])
    made = []
    monkeypatch.setattr(replay, "edited", lambda *each: made.append(each) or patches.edited(*each))
    for generation in range(30):
        made.clear()
        client.cells("w", generation)
        assert len(made) == (generation + 1) % EDITS_A_CHECKPOINT


def test_verify_finds_a_damaged_paste(client):
    client.new_world("w", empty=True)
    for x in (0, 10):
        client.paste("w", "glider", (x, 0))
    redis, key = client.stores.log.redis, keys.part(client.entity("w").uid, "attachment")
    (field,) = redis.hkeys(key)
    redis.hset(key, field, b"spoilt")
    assert (client.verify("w").version, client.cells("w").sum()) == (3, 10)
    forget_caches(client, "w")
    for action in (client.cells, client.step, client.clear):
        with pytest.raises(Failed, match="Restore a backup"):
            action("w")


def test_a_far_flung_world_stays_small(client):
    client.new_world("w", "gosper-gun")
    client.step("w", 10**15)
    population = client.show("w").state["population"]
    assert client.set_cells("w", [(-(10**14), 5)]).state["population"] == population + 1
    assert client.paste("w", "block", (2**100, 0)).state["population"] == population + 5
    assert client.diff("w", "w", at_a=3)["only_b"] == 5
    near = client.clear("w", (-50, -50, 100, 100), outside=True).state
    assert 36 < near["population"] < 100
    assert client.verify("w") is None


def test_a_refused_edit_changes_nothing(client):
    before = client.new_world("w", "glider", size=(20, 10)).state
    for refused, cause in (
        (lambda: client.set_cells("w", [(0, 0), (10, 0)]), "x = 10 .* from -10 to 9"),
        (lambda: client.set_cells("w", [(0, 0)], 2), "no state 2"),
        (lambda: client.paste("w", "glider", (0, 3)), "y = 5"),
        (lambda: client.paste("w", "r-pentomino", (0, 0), advance=60), "outside the grid"),
        (lambda: client.set_rule("w", "B3/S23:T5,5"), "another grid"),
    ):
        with pytest.raises(Refused, match=cause):
            refused()
    with pytest.raises(Conflict):
        client.clear("w", expected_version=5)
    for verb, fields, cause in (
        ("set", {}, "from 1 to 10,000 cells"),
        ("set", {"xy": [(n, 0) for n in range(10_001)]}, "not 10,001"),
        ("set", {"xy": "1;2"}, "written X,Y"),
        ("set", {"xy": [[1.5, 2]]}, "written X,Y"),
        ("set", {"xy": {"x": 1}}, "written X,Y"),
        ("set", {"xy": (2**62, 0)}, "too far out"),
        ("clear", {"box": "0,0,0,5"}, "1 or more"),
        ("clear", {"outside": True}, "give the box"),
        ("paste", {"pattern": "glider"}, "needs a pattern, and the place"),
        ("paste", {"pattern": "glider", "xy": "0,0", "rotate": 45}, "0, 90, 180 or 270"),
        (
            "paste",
            {"pattern": np.random.default_rng(1).random((5900, 5900)) < 0.5, "xy": "0,0"},
            "too large",
        ),
        ("rule", {"rule": "B9/S"}, "B9/S"),
    ):
        with pytest.raises(BadInput, match=cause):
            client.send("w", verb, fields)
    assert client.show("w").state == before


def test_an_edit_that_only_a_worker_can_refuse_leaves_the_cells(client):
    before = client.new_world("w", "glider", size=(20, 10)).state
    paste = Command("w", "paste", {"pattern": "r-pentomino", "xy": "0,0", "advance": 60})
    summary = client.submit([paste, Command("w", "undo")])
    assert (summary.refused, summary.applied) == (2, 0)
    assert client.show("w").state == before | {"version": 3}


def test_a_cancel_passes_over_edits_to_its_step(client):
    client.new_world("w", size=(512, 512), seed=1, reseed=True)
    edits = [Command("w", "set", {"xy": (n, 0)}) for n in range(20)]
    id = client.store_batch([*edits, Command("w", "step", {"generations": 10**12})])
    client.cancel("w")
    assert client.summary(id).applied == 21
    assert client.show("w").state["generation"] < 10**12
    for at in range(2, 40, 6):
        client.fork("w", f"f{at}", at=at)
        assert client.step(f"f{at}", 3).state["generation"] == 3


def test_the_command_line_and_command_files(lifectl, tmp_path):
    (tmp_path / "block.rle").write_text("x = 2, y = 2\n2o$2o!")
    (tmp_path / "lab.txt").write_text(
        "life new a blinker\n"
        "life clear a\n"
        "life set a --xy -1,0 --xy 0,0\n"
        "send a set 'xy=1,0 9,9'\n"
        "life paste a block.rle --xy 5,-5\n"
        "life rule a HighLife\n"
        "life step a\n"
        "life undo a\n"
    )
    assert lifectl.json("submit", tmp_path / "lab.txt")["applied"] == 8
    lifectl("fork", "a", "b")
    for _ in range(2):
        state = lifectl.json(
            "life", "paste", "b", "block", "--xy", "5,-4", "--mode", "xor", "--id", "k"
        )
        assert (state["generation"], state["population"], state["rule"]) == (0, 8, "B36/S23")
    found = lifectl.json("life", "diff", "a", "b")
    assert (found["only_a"], found["only_b"], found["box"]) == (2, 2, [5, -4, 2, 2])


def test_a_pattern_goes_into_a_world_and_comes_out_in_its_place(client):
    glider = Pattern.load("glider", rule="HighLife").advance(40).shift(10**12, 0)
    assert client.new_world("w", glider).state["generation"] == 40
    client.step("w", 8)
    client.paste("w", block := Pattern.load("block", rule="HighLife").shift(-7, 3))
    assert client.pattern("w") == glider.advance(8) | block
    assert client.pattern("w", 44) == glider.advance(4)
    assert client.pattern("w", at=3).generation == 48
