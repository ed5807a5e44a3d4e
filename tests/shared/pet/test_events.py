"""The storage format. Logs already written hold these very bytes: never edit a line here."""

from typing import get_args

import pytest

from lifecore.pet.decider import PET
from lifecore.pet.events import Event

CREATED = (
    '{"type":"Created","v":1,"rules":{"turn_seconds":0.0,"hatch_age":3,"evolve_age":15,'
    '"lifespan":80,"start_need":1,"max_need":12,"max_energy":9,"care_wakes":false,'
    '"warn":{"need":55,"critical":80,"tired":35},"commands":{"feed":{"hunger":-8,"waste":0,'
    '"boredom":0,"energy":0},"clean":{"hunger":0,"waste":-8,"boredom":0,"energy":0},'
    '"play":{"hunger":0,"waste":0,"boredom":-4,"energy":-2}},"species":{"basic":{"hunger":1,'
    '"waste":1,"boredom":1,"energy":-1,"rest":2},"fairy":{"hunger":1,"waste":1,"boredom":0,'
    '"energy":-2,"rest":2},"ghoul":{"hunger":3,"waste":1,"boredom":0,"energy":-1,"rest":2},'
    '"dragon":{"hunger":2,"waste":2,"boredom":1,"energy":1,"rest":3},"dave":{"hunger":1,'
    '"waste":1,"boredom":2,"energy":0,"rest":5}},"evolve":{"fairy":{"command":"play",'
    '"min":{"hunger":0,"waste":0,"boredom":0,"energy":0},"max":{"hunger":50,"waste":50,'
    '"boredom":20,"energy":100},"shock":{"hunger":0,"waste":0,"boredom":0,"energy":0}},'
    '"ghoul":{"command":"feed","min":{"hunger":90,"waste":0,"boredom":0,"energy":0},'
    '"max":{"hunger":100,"waste":100,"boredom":100,"energy":100},"shock":{"hunger":0,"waste":3,'
    '"boredom":0,"energy":0}},"dragon":{"command":"feed","min":{"hunger":65,"waste":0,'
    '"boredom":0,"energy":90},"max":{"hunger":100,"waste":35,"boredom":50,"energy":100},'
    '"shock":{"hunger":0,"waste":0,"boredom":0,"energy":0}},"dave":{"command":"sleep",'
    '"min":{"hunger":0,"waste":0,"boredom":55,"energy":65},"max":{"hunger":100,"waste":100,'
    '"boredom":100,"energy":100},"shock":{"hunger":0,"waste":0,"boredom":0,"energy":0}}}},'
    '"next_turn_at":null}'
)
STORED = [
    CREATED,
    '{"type":"Warmed","v":1,"hunger":-1,"waste":0,"boredom":0,"energy":0,"care":"feed"}',
    '{"type":"Fed","v":1,"hunger":-7,"waste":1,"boredom":1,"energy":-1}',
    '{"type":"Cleaned","v":1,"hunger":1,"waste":-7,"boredom":1,"energy":-1}',
    '{"type":"Played","v":1,"hunger":1,"waste":1,"boredom":-3,"energy":-3}',
    '{"type":"PutToBed","v":1,"hunger":1,"waste":1,"boredom":1,"energy":2}',
    '{"type":"Waited","v":1,"hunger":1,"waste":1,"boredom":1,"energy":-1,"next_turn_at":9000}',
    '{"type":"SleptThrough","v":1,"hunger":1,"waste":1,"boredom":1,"energy":2,"action":"feed",'
    '"next_turn_at":null}',
    '{"type":"Hatched","v":1}',
    '{"type":"Evolved","v":1,"species":"dave"}',
    '{"type":"FellAsleep","v":1}',
    '{"type":"Woke","v":1}',
    '{"type":"Died","v":1,"cause":"old_age"}',
    '{"type":"Paused","v":1,"at":8000}',
    '{"type":"Resumed","v":1,"next_turn_at":12000}',
    CREATED.replace("Created", "Reborn"),
]


@pytest.mark.parametrize("stored", STORED, ids=lambda stored: stored.split('"')[3])
def test_a_stored_event_is_read_and_written_unchanged(stored):
    assert PET.events.dump_json(PET.events.validate_json(stored)).decode() == stored


def test_every_kind_of_event_is_pinned():
    assert {type(PET.events.validate_json(stored)) for stored in STORED} == set(get_args(Event))
