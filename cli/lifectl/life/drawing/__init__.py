"""Turning cells into something to look at."""
