"""Rules, and how they are spelled."""
