"""The command line: Typer commands and displays."""
