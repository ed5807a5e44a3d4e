"""Carrying out a step on the workers."""
