"""Turn a command file's `life new` and `life step` lines into batch items."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lifecore.names import canonical_name
from lifectl.life.options import count
from lifeservice.runtime.batches import BatchItem
from lifeservice.simulations.worlds.requests import seed_for, step_order


def batch_item(command: str, params: Mapping[str, Any], folder: Path, id: str) -> BatchItem:
    """Return a line's item. Paths are relative to `folder`; a missing seed follows from `id`."""
    name = canonical_name(params["name"])
    if command == "step":
        return step_order(name, count(params["generations"], "-n"), params["until_stable"])
    from lifectl.life.world_spec import spec_from
    from lifeservice.simulations.worlds.creation import create_order

    return create_order(name, spec_from(params, folder, seed_for(id)))
