"""Event sourcing for any simulation: handling commands, folding events and reading history."""
