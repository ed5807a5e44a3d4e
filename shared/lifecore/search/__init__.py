"""A soup search as an entity of the log. The soups themselves are run by `life.analysis`."""
