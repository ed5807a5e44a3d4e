"""Run-length encoding, the usual format of patterns."""
