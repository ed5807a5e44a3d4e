"""The plane as 48x48 tiles, of which only those beside a change are stepped.

1. `plane`: the way in.
2. `visits`: the loop that wakes tiles and steps them. `tile_step` is its base case.
3. `store`: the tiles, their links to each other, and the table that finds one by its place.
4. `conversion`: to and from bitmaps and quadtrees, by way of `copying`.
"""
