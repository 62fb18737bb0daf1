"""The piano's compiled loops. They also call those of `physics/kernels`."""
