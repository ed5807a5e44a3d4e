"""Worlds with an endless axis: the plane and tubes."""
