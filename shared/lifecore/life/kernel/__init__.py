"""The dense kernel: any rule on a grid of bit planes, with the vectors of this CPU."""
