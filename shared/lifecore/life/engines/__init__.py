"""The engines that step a world in one process, and the choice among them."""
