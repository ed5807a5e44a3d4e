"""Worlds on a bounded grid or a torus."""
