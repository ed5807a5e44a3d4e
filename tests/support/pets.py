"""A pet that outlives any test, so that its age counts the commands applied to it."""

import json

from lifecore.pet.rules_file import create_command

IMMORTAL = """
lifespan = 100_000_000
[species]
basic = { hunger = 0, waste = 0, boredom = 0, energy = 0 }
"""
CREATE_IMMORTAL = json.dumps(create_command(rules_file=IMMORTAL.encode()))


def immortal(client, name):
    return client.new_pet(name, rules=IMMORTAL.encode())
