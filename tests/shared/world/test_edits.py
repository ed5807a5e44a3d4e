"""The decider's side of editing: what is refused, and where an undo and a generation lead."""

import random
from functools import reduce

import pytest

from lifecore.decider import Refusal
from lifecore.life.cells.geometry import Box
from lifecore.testing import given
from lifecore.world.commands import Create, Edit, FinishEdit, FinishUndo, Step
from lifecore.world.decider import WORLD, decide, evolve
from lifecore.world.edits import Clear, Clip, Paste, SetCells, SetRule, Undo
from lifecore.world.events import EditFailed, EditStarted, StepFinished, StepStarted
from lifecore.world.layout import Rows
from tests.shared.world.test_decider import CREATED, SOUP, at

BAR = Clip(key="0" * 32, layout=Rows.of(Box(0, 0, 7, 1)), width=7, height=1)


def after(world, *commands):
    for command in commands:
        world = reduce(evolve, decide(world, command, 0), world)
    return world


def edited(world, edit):
    return after(world, Edit(edit=edit), FinishEdit(**at(world.now.generation, 9)))


def test_commands_of_the_release_keep_their_text():
    assert Step().model_dump_json() == '{"type":"Step","generations":1,"until_stable":false}'
    assert not {"states", "table"} & Create(**SOUP).model_dump().keys()


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (SetCells(xy=[(3, 2), (-5, 0)]), "x = -5 would be outside"),
        (SetCells(xy=[(0, 3)]), "y runs from -3 to 2"),
        (SetCells(xy=[(0, 0)], state=2), "no state 2"),
        (Paste(clip=BAR, xy=(-4, -3), rotate=90), "y = 3"),
        (Paste(clip=BAR.model_copy(update={"highest_state": 3}), xy=(-4, 0)), "in state 3"),
        (Undo(), "no edit or step"),
    ],
)
def test_an_edit_that_cannot_fit_is_refused_with_no_event(edit, words):
    given(WORLD, CREATED).when(Edit(edit=edit)).then_refused(words)


def test_a_pastes_bytes_stay_out_of_its_event():
    paste = Paste(clip=BAR, xy=(-3, 2))
    given(WORLD, CREATED).when(Edit(edit=paste, data="AAAA")).then(EditStarted(edit=paste))


def test_an_edit_keeps_the_world_busy_and_a_failed_one_leaves_it_as_it_was():
    editing = given(WORLD, CREATED, EditStarted(edit=SetRule(rule="B2/S")))
    assert WORLD.busy(editing.state)
    editing.when(Step()).then_refused("middle of an edit")
    editing.when(FinishEdit(**at(1))).then_refused()
    failed, made = evolve(editing.state, EditFailed()), evolve(None, CREATED)
    assert (failed.place(), failed.definition, failed.busy) == (
        made.place(),
        made.definition,
        False,
    )


def test_an_undo_puts_back_the_place_and_the_rule():
    made = evolve(None, CREATED)
    changed = edited(made, SetRule(rule="/2/3", states=3))
    assert (WORLD.view(changed)["states"], changed.previous) == (3, 1)
    finish = FinishUndo(place=made.place(), rule=made.definition.stored_rule())
    undone = after(changed, Edit(edit=Undo()), finish)
    assert (WORLD.view(undone), undone.version) == (WORLD.view(made), 5)
    assert isinstance(decide(undone, Edit(edit=Undo()), 0), Refusal)


@pytest.mark.parametrize(("reason", "previous"), [("done", 1), ("cancelled", 0), ("failed", 0)])
def test_a_step_that_was_stopped_at_its_start_is_nothing_to_undo(reason, previous):
    events = StepStarted(generations=0), StepFinished(**at(0), reason=reason)
    assert given(WORLD, CREATED, *events).state.previous == previous


def test_an_epochs_id_follows_from_its_edits_alone():
    made, edit = evolve(None, CREATED), Clear()
    once = edited(made, edit)
    assert (
        once.epoch.id
        == edited(evolve(evolve(made, EditStarted(edit=edit)), EditFailed()), edit).epoch.id
    )
    assert len({made.epoch.id, once.epoch.id, edited(once, edit).epoch.id}) == 3


def test_any_generation_is_found_in_few_reads_among_many_epochs():
    dice, world = random.Random(1), evolve(None, CREATED)
    epochs = {1: world.epoch}
    for _ in range(1000):
        steps = dice.randrange(3)
        events = StepStarted(generations=steps), StepFinished(**at(world.now.generation + steps))
        world = edited(reduce(evolve, events, world), Clear())
        epochs[world.version] = world.epoch
    assert max(len(epoch.ancestors) for epoch in epochs.values()) <= 11
    for generation in range(0, world.now.generation, 7):
        epoch, reads = world.epoch, 0
        while epoch.start.generation > generation:
            epoch, reads = epochs[epoch.toward(generation)], reads + 1
        assert (
            epoch == [each for each in epochs.values() if each.start.generation <= generation][-1]
        )
        assert reads <= 50


def test_another_place_is_advised_only_for_a_pattern_that_could_fit():
    world = evolve(None, CREATED)
    assert decide(world, Edit(edit=Paste(clip=BAR, xy=(0, 0))), 0).fix == "Choose another place."
    upright = decide(world, Edit(edit=Paste(clip=BAR, xy=(0, -3), rotate=90)), 0)
    assert upright.fix == "The pattern is 1x7, which fits nowhere on this grid."
