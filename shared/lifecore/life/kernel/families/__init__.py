"""The sweep of each family of rules: one generation of a band of rows, as LLVM vectors."""
