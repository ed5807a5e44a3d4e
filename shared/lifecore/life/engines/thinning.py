"""Checkpoint thinning: which checkpoints to keep when not all of them fit."""

from collections.abc import Mapping


def thin(sizes: Mapping[int, int], *, first: int, present: int, most: int, budget: int) -> set[int]:
    """Return the generations to keep, with gaps that widen with their distance from `present`.

    `sizes` gives each checkpoint's bytes by its generation. At most `most` are kept, in `budget`
    bytes, except that one at `present` always stays. `first` is the generation that can be had
    without a checkpoint; none is earlier.
    """
    kept = sorted(sizes)
    while len(kept) > most or sum(sizes[generation] for generation in kept) > budget:
        # The gap that dropping each would leave, as a share of the distance to the gap's far end.
        losses = {
            generation: (after - before) / max(abs(present - before), abs(after - present))
            for before, generation, after in zip(
                [first, *kept[:-1]], kept, [*kept[1:], kept[-1]], strict=True
            )
            if generation != present
        }
        if not losses:
            break
        kept.remove(min(losses, key=losses.__getitem__))
    return set(kept)
