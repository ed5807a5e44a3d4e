"""Talking to a Redis server: URLs, retries, faults, and whether it is fit for a log."""
