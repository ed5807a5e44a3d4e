"""Running small patterns to their end by the thousand, and counting their objects, compiled."""
