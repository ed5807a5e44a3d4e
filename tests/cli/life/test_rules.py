import json


def test_rules_lists_the_families_and_the_names(life):
    listing = life("rules").out
    assert "Generations" in listing
    assert "Brian's Brain" in listing
    named = [json.loads(line) for line in life("rules", "--json").out.splitlines()]
    assert {each["name"]: each["rule"] for each in named}["tlife"] == "B3/S2-i34q"


def test_rules_describes_a_rule_in_any_spelling(life):
    facts = json.loads(life("rules", "g4b2s345:k20*,10", "--json").out)
    assert (facts["rule"], facts["name"], facts["states"]) == ("345/2/4", "Star Wars", 4)
    assert "klein, 20 by 10 (:K20*,10)" in life("rules", "g4b2s345:k20*,10").out
    assert '"x" is no arrangement' in life("rules", "B3/S2x", status=2).err


def test_rules_refuses_a_grid_that_the_rule_cannot_run_on(life):
    assert "cannot be twisted" in life("rules", "Bosco:K30,30", status=2).err
