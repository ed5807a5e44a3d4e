"""The pure core: rules, reducers and engines. No Redis, clock, files or unseeded randomness."""

__version__ = "1.1.0"
