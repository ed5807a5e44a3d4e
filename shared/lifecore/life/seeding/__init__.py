"""A world's first cells: soups, the pattern library, placement and reseeding."""
