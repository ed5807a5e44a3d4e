"""Command files."""
