"""The built-in simulations."""
