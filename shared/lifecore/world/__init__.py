"""A Life world as an entity of the log. Its decider loads no NumPy."""
