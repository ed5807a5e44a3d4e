"""The pet on the command line: its commands, displays and game loop."""
