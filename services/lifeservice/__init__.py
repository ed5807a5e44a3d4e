"""The log, its client, the workers and the private service."""
