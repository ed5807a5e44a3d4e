"""The top-level commands, which work on pets and worlds alike."""
