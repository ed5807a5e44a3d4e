"""Rule tables and trees: `.rule` files, and those that are built in."""
