"""An entity's past: reading it, forking from it and verifying it."""
