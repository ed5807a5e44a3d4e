"""A Life world as an entity of the log. Only `packing`, `overview` and `borders` load NumPy."""
