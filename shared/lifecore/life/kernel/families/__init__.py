"""The sweep of each family of rules: one generation of a band of folded rows, as LLVM vectors."""
