"""The air, at sea level and 20 °C, and gravity. Kernels keep their own copies: see `jit.py`."""

AIR_KG_M3 = 1.2
SOUND_M_S = 343.0
GRAVITY_M_S2 = 9.81
