"""What every command shares: options, output, errors, files and the terminal."""
