"""`pet run`: the game loop, with its inputs, presenters and animation."""
