"""Every log in one portable file, and back."""
