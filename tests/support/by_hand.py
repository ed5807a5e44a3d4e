"""Going below the public client: raw requests, heads, and a command worker's job."""

from lifeservice import Command
from lifeservice.runtime.command_handler import handle_commands
from lifeservice.simulations.worlds.commands import step_command
from lifeservice.store.records import Request, fresh_id, to_json


def settle(client):
    while due := client.stores.log.due(0):
        for uid in due:
            handle_commands(client.stores, uid)


def send(client, request):
    client.stores.log.append(request)
    settle(client)
    return client.outcome(request.id).state


def amounts(client, name):
    return [event["data"]["amount"] for event in client.events(name)]


def head(client, name):
    return client.stores.log.find(name)


def step_request(name, generations=None, until_stable=False, id=None):
    return Request(id or fresh_id(), name, "world", [step_command(generations, until_stable)])


def action_request(action, name, id=None):
    return Request(id or fresh_id(), name, "pet", [to_json({"type": action.title()})])


def tell(client, name, verb="add", fields=None, **options):
    """Send a counter a public command, and return its outcome."""
    id = options.pop("id", None)
    id = client.store(Command(name, verb, fields or {}, "counter", **options), id=id)
    settle(client)
    return client.outcome(id).state
