"""Formats of older programs, which are read but never written."""
