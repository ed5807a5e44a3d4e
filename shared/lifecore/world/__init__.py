"""A Life world as an entity of the log. Only `packing` and `overview` load NumPy."""
