"""From a `Network` to machine code. `program.py` is the contents page.

llvmlite writes one function for the whole model, and Numba is never imported. Small objects are unrolled and
large ones are loops. Masses and modes have the chosen precision, and elements always have double. A parameter
glides to a new value through tables that the code reads, so nothing is compiled again.

Up to 32 implicit elements each see exactly what the one before did. Past that, those of one law share one
reading of the places between masses.
"""
