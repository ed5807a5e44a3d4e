"""The log in Redis: its keys, its records, and the scripts that write it."""
