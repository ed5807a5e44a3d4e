"""Worlds with an unbounded axis: the plane and tubes.

`engine` steps them directly, by tiles or in boxes (see `direct`), or by HashLife, as `selector`
decides. `growth` foresees an explosion, and `cycles` finds the first repeat.
"""
