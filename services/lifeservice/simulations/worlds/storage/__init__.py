"""Where a world's cells are kept: in the scratch server, in checkpoints and at its origin."""
