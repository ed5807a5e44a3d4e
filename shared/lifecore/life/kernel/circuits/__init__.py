"""Logic synthesis: a small circuit for any rule on the 3x3 neighbourhood."""
