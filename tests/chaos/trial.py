"""The fault test: hurt a busy cluster, then check the promise."""

import json
import random
import subprocess
import time
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from lifecore.errors import LifectlError
from lifecore.pet.decider import PET
from lifeservice import Command, Unreachable
from lifeservice.jobs.heartbeats import live_workers
from tests.chaos.feed_checks import feed_objections
from tests.chaos.single_servers import SingleServers
from tests.chaos.traffic import COUNTER, EDITED, PETS, WORLDS, operation, read_journal
from tests.support.pets import CREATE_IMMORTAL, immortal
from tests.support.processes import eventually
from tests.support.soups import ROOT, TOTALS

SEARCH, SOUPS = "hunt", 10_000


@dataclass
class Report:
    faults: Counter = field(default_factory=Counter)
    operations: Counter = field(default_factory=Counter)
    commands: int = 0
    records: int = 0
    objections: list = field(default_factory=list)


def run_trial(folder, faults, seed, path=(), patience=120, cluster_class=SingleServers):
    """The seed fixes the faults and the operations; how they interleave is up to the machine."""
    dice, report = random.Random(seed), Report()
    with cluster_class(folder, dice, seed, path) as cluster:
        client = cluster.client
        # On a busy machine, so many processes take longer to start than a command waits.
        eventually(lambda: _workers_ready(client) > cluster.command_workers, 180)
        for name in PETS:
            immortal(client, name)
        client.outcome(client.store(Command(COUNTER, "new", kind="counter")))
        for name, options in WORLDS.items():
            client.new_world(name, **options)
            client.step(name, 1)  # Compiling is over before the killing starts.
        client.new_world(EDITED, "block", size=(2048, 2048), topology="torus")
        client.new_search(SEARCH, root=ROOT)
        client.run_search(SEARCH, 1000)
        runs = _runs(SOUPS - 1000, faults)
        cluster.start_traffic()
        eventually(lambda: all(read_journal(journal)[1] for journal in cluster.journals), 120)
        deck = []
        for number in range(faults):
            # Dealt from a shuffled deck, so that even a short trial has every kind.
            deck = deck or dice.sample(cluster.faults, len(cluster.faults))
            fault = deck.pop()
            with suppress(Unreachable):  # It is sent again after the last fault.
                client.store(runs[number], id=f"run-{number}")
            fault()
            report.faults[fault.__name__] += 1
            time.sleep(dice.uniform(0.2, 1.6))
            cluster.tend()
        try:
            cluster.stop_traffic(patience)
            for number, run in enumerate(runs):
                client.store(run, id=f"run-{number}")
            eventually(lambda: not client.stores.log.due(0), patience)
        except (AssertionError, subprocess.TimeoutExpired):
            log = client.stores.log
            stuck = [(head.name, head.pending, head.progress) for head in log.heads_of(log.due(0))]
            report.objections.append(f"work is stuck {patience} s after the last fault: {stuck}")
        for objections in (feed_objections(cluster, patience), _objections(cluster, report)):
            try:
                report.objections += objections
            except LifectlError as error:
                report.objections.append(error.message)
        report.records = len(cluster.follower.positions)
    return report


def _workers_ready(client):
    return sum(each.state != "starting" for each in live_workers(client.stores.scratch))


def _runs(soups, count):
    """One run of the search for each fault to hit."""
    cuts = [soups * number // count for number in range(count + 1)]
    return [Command(SEARCH, "run", {"soups": b - a}, "search") for a, b in pairwise(cuts)]


def _objections(cluster, report):
    client = cluster.client
    if cluster.crashed_clients:
        yield f"{cluster.crashed_clients} clients met an error: see {cluster.output.name}"
    logs = {name: list(client.commands(name))[1:] for name in (*PETS, *WORLDS, EDITED, COUNTER)}
    for name, commands in logs.items():
        report.commands += len(commands)
        if strays := [each for each in commands if each["outcome"] != "applied"]:
            yield f"{name} did not apply the healthy command {strays[0]}"
    if (total := client.show(COUNTER).state["total"]) != 1 + len(logs[COUNTER]):
        yield f"{COUNTER} has the total {total}, which is not what its commands give"
    for journal in cluster.journals:
        yield from _check_journal(journal, logs, report)
    for name in PETS:
        yield from _check_pet(client, name, logs[name])
    for name in WORLDS:
        yield from _check_world(cluster, name, logs[name])
    # Each paste toggles the same block, which a step leaves alone.
    pastes = sum(each["type"] == "Edit" for each in logs[EDITED])
    if (population := client.show(EDITED).state["population"]) != 4 + pastes % 2 * 4:
        yield f"{EDITED} has the population {population} after {pastes} pastes"
    search = client.show(SEARCH).state
    if (search["soups"], search["objects"]) != (SOUPS, TOTALS[str(SOUPS)]):
        yield f"{SEARCH} has {search['soups']} soups, and not the objects of the first {SOUPS}"
    verified = cluster.lifectl("replay", "--verify", status=None)
    if verified.returncode:
        yield f"replay --verify: {verified.stderr}"


def _check_journal(journal, logs, report):
    """Each acknowledged operation is in the log once, whole, and in its client's order."""
    begun, acknowledged = read_journal(journal)
    found = defaultdict(list)
    for name, commands in logs.items():
        own = [each for each in commands if each["id"].startswith(f"{journal.name}-")]
        numbers = [int(each["id"].rpartition("-")[2]) for each in own]
        if numbers != sorted(numbers):
            yield f"{name} has the commands of {journal.name} out of order"
        for each in own:
            found[each["id"]].append((name, each["data"].get("generations", each["type"].lower())))
    for id in begun:
        kind, name, work = operation(id)
        sent = [(name, each) for each in ([work] if kind == "step" else work)]
        report.operations[kind] += id in acknowledged
        if found[id] != (sent if id in acknowledged else sent[: len(found[id])]):
            yield f"{id} sent {len(sent)} commands, and the log has {len(found[id])}"


def _check_pet(client, name, commands):
    pet, expected = None, []
    for text in [CREATE_IMMORTAL, *(json.dumps({"type": each["type"]}) for each in commands)]:
        for event in PET.decide(pet, PET.commands.validate_json(text), 0):
            pet = PET.evolve(pet, event)
            expected.append(event.type)
    if (events := [event["type"] for event in client.events(name)]) != expected:
        yield f"the {len(events)} events of {name} are not the {len(expected)} its commands give"


def _check_world(cluster, name, commands):
    options = WORLDS[name]
    words = [options["pattern"]] if "pattern" in options else []
    words += ["--size", "{}x{}".format(*options["size"])] if "size" in options else []
    words += [f"--{key}={options[key]}" for key in ("topology", "seed") if key in options]
    words += ["--reseed"] if "reseed" in options else []
    generations = sum(each["data"]["generations"] for each in commands)
    alone = cluster.lifectl.json("life", "run", *words, "-n", generations)
    served = cluster.client.show(name).state
    if any(served[key] != alone[key] for key in ("generation", "population", "digest")):
        yield f"{name} is {served}, and an in-process run gives {alone}"
