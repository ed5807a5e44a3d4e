"""The dense kernel: any Life-like rule on a grid of bits, with the vectors of this CPU."""
