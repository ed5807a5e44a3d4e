"""Worlds with an unbounded axis: the plane and tubes."""
