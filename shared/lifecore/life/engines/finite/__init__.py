"""Worlds on a finite grid, however its edges are joined."""
