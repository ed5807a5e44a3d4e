"""The `life` commands and the viewer."""
