"""Modes, contact and the kernels that advance them."""
