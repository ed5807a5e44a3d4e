"""Turn `pet new`, typed or in a command file, into a batch item."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lifecore.names import canonical_name
from lifecore.pet.rules_file import MAX_RULES_BYTES, create_command
from lifecore.quantities import parse_seconds
from lifecore.text import escape_controls
from lifectl.common.files import read_input
from lifeservice.runtime.batches import BatchItem
from lifeservice.simulations.pets.requests import KIND
from lifeservice.store.records import fresh_id, to_json


def create_item(params: Mapping[str, Any], folder: Path) -> BatchItem:
    rules, tick = params["rules"], params["tick"]
    path = rules if rules in (None, "-") else folder / Path(rules).expanduser()
    command = create_command(
        params["preset"],
        None if path is None else read_input(path, MAX_RULES_BYTES),
        None if tick is None else parse_seconds(tick, "--tick"),
        file_name="stdin" if rules == "-" else escape_controls(rules or ""),
    )
    return BatchItem(
        canonical_name(params["name"]), KIND, to_json(command), stage=lambda _: fresh_id()
    )
