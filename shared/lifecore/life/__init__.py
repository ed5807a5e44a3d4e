"""The Game of Life."""
