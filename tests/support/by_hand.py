"""Doing a command worker's job in the test's own process."""

from lifeservice.runtime.command_handler import handle_commands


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
