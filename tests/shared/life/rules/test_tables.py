import random
from contextlib import suppress

import numpy as np
import pytest

from lifecore.errors import BadInput
from lifecore.life.engines import reference
from lifecore.life.rules.rule import LIFE
from lifecore.life.rules.tables import compiler
from lifecore.life.rules.tables.lookup import MOST_BYTES, RuleFile
from lifecore.life.rules.tables.rule_file import read_rule_file
from lifecore.life.rules.tree_rule import as_tree

HEAD = "@RULE Test\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n"
TABLE = HEAD + "var a={0,1}\nvar b={a,2}  # any\n0,1,a,b,0,a\n100002\n@COLORS\n1 9 8 7 grey\n"
# Each cell takes the state of the cell to its north.
TREE = (
    "@RULE Fall\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=9\n"
    "1 0 0\n1 1 1\n2 0 0\n2 1 1\n3 2 2\n3 3 3\n4 4 4\n4 5 5\n5 6 7\n"
)


def read(text):
    return read_rule_file(RuleFile("dir/a.rule", text.encode() if isinstance(text, str) else text))


def refusal(text):
    with pytest.raises(BadInput) as raised:
        read(text)
    return raised.value.message


def test_a_permuted_table_compiles_to_the_tree_of_its_rule():
    anything = "".join(f"var {name}={{0,1}}\n" for name in "abcdefgh")
    text = HEAD.replace("3", "2").replace("vonNeumann", "Moore").replace("none", "permute")
    text += anything + "a,1,1,1,0,0,0,0,0,1\n1,0,1,0,0,1,0,0,0,1\n1,a,b,c,d,e,f,g,h,0"
    assert np.array_equal(read(text).nodes, as_tree(LIFE).nodes)


def test_a_tree_is_read():
    fallen = reference.step(np.array([[1, 0], [0, 1], [0, 0]], np.uint8), read(TREE))
    assert fallen.tolist() == [[0, 0], [1, 0], [0, 1]]


def test_colours_are_listed_or_a_gradient():
    assert read(TABLE).colours == (None, (9, 8, 7), None)
    gradient = HEAD.replace("3", "4") + "@COLORS\n0 0 0 200 100 0\n3 1 2 3\n9 1 1 1"
    assert read(gradient).colours == (None, (0, 0, 0), (100, 50, 0), (1, 2, 3))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_may_come_from_windows(encoding):
    assert read(TABLE.replace("\n", "\r\n").encode(encoding)) == read(TABLE)


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ("@RULE Test\n@COLORS\n", "no @TABLE or @TREE", None),
        (TABLE.replace("Test", "a/b"), "cannot name a rule", 1),
        (HEAD.replace("n_states:3\n", ""), '"n_states:"', 2),
        (HEAD.replace("3", "257"), "from 2 to 256", 3),
        (HEAD.replace("vonNeumann", "Margolus"), "Use one of vonNeumann, Moore", 4),
        (HEAD.replace("none", "rotate8"), "rotate4reflect", 5),
        (HEAD + "\n0,1,2", "needs 6 entries", 7),
        (HEAD + "0,1,2,3,0,0", "from 0 to 2", 6),
        (HEAD + "0,1,2,z,0,0", '"z" is not defined', 6),
        (HEAD + "var a={0,1}\n0,1,2,0,0,a", "must be an input", 7),
        (HEAD + "var a={}", "needs a name and states", 6),
        (TREE.replace("neighbors=4", "neighbors=6"), "4 or 8", 2),
        (TREE.replace("5 6 7\n", ""), "truncated", 13),
        (TREE.replace("2 1 1", "2 1"), "not a node", 9),
        (TREE.replace("2 1 1", "2 1 5"), "damaged", 9),
        (TREE.replace("1 1 1", "1 1 2"), "damaged", 7),
        (TREE.replace("5 6 7", "4 5 5"), "depth 5", 14),
    ],
    ids=lambda _: "",
)
def test_a_refusal_gives_the_file_the_line_and_the_cause(text, cause, line):
    message = refusal(text)
    assert cause in message
    assert message.startswith(f"dir/a.rule, line {line}: " if line else "dir/a.rule: ")


def test_a_rule_past_a_limit_is_refused(monkeypatch):
    states = ",".join(map(str, range(256)))
    wide = HEAD.replace("3", "256") + "".join(f"var {name}={{{states}}}\n" for name in "abc")
    assert "200,000 transitions" in refusal(wide + "a,a,b,b,c,c")
    assert "entries in its tree" in refusal(TREE.replace("nodes=9", "nodes=9999999"))
    assert "bytes in its file" in refusal(TABLE.ljust(MOST_BYTES + 1))
    monkeypatch.setattr(compiler, "MOST_STEPS", 10_000)
    assert "steps to turn" in refusal(wide + "0,a,a,0,0,1")


def test_a_damaged_file_is_read_or_refused():
    rng, cells = random.Random(1), np.array([[0, 1, 1], [1, 0, 1]], np.uint8)
    pieces = [*"0123456789,{}=:#@ \n-a\0\xb2\u0663", "var ", "permute", "@TREE\n", "9" * 30, ""]
    accepted = 0
    for _ in range(600):
        text = rng.choice([TABLE, TREE])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 1, 9]) :]
        with suppress(BadInput):
            rule = read(text)
            assert reference.step(cells, rule).max() < rule.states
            accepted += 1
    assert 20 < accepted < 580
