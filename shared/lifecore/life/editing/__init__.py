"""Operations on cells: combining, cropping, moving and turning them. None expands a quadtree."""
