"""Talking to a Redis server: URLs, retries, faults, failover, and whether it is fit for a log."""
