"""Pictures of boards: PNG, animated GIF, and sheets of labelled objects."""
