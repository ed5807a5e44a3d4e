"""What a pattern is, and what it leaves: periods, objects, apgcodes and soup searches."""
