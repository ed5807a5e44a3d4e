"""Reading a world: its cells at any generation, frames for viewers, and verification."""
