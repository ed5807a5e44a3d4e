"""The `search` commands."""
