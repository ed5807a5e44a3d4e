"""The pet."""
