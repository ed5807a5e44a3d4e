"""Sets of live cells: their geometry, bitmaps, quadtrees and digests."""
