"""Modes, contact and the kernels that advance them.

A struck piece is a bank of modes, or a user's model in their place, and gives one channel in pascals at 1 m.
A tip pushes on the modes through a contact and gets the same force back. Nothing else puts energy in, so an
untouched bank is exactly silent, unless it is a snare that hears another drum.

Contact. All the tips near a surface are solved together at every sample, coupled through the piece's modes
and the body's inverse mass matrix. A tip that is found under a surface starts from there, with no stored
energy. There is no friction, and so no brushes.

Heads. The lowest 88 modes are Bessel shapes of both heads, coupled by the air. Up to 232 random waves
of the same total mobility stand for the thousands above. The tension rises with the head's energy, as
in Berger's membrane, so a hard stroke is shorter, brighter and glides down. Each change of tension keeps the
energy as it is.

Kettledrums. The air lowers the long waves most, which draws the partials into near harmony: no frequency is
set by hand. The modes with no nodal diameter pump the kettle and die at once, so a blow at the centre thuds.
The pedal sets each mode's stiffness and loss and leaves its motion alone, so a glide has no click. The
kettle's own resonances are left out, and a hand damps every mode alike. The treble had to be lifted well over
what the model radiates. The felt has the exponent of Bilbao and Webb (2012); its range of hardness and the
effect of its angle are estimates.

Plates and loose parts. The cascade and the rattle of `kernels/exchange.py` are the only randomness, and their
draws depend only on the time since the start. The cascade does not bend the pitch, and single wires are not
simulated. A hi-hat's gap comes from the pedal, and its "chick" is a share of the energy lost in closing it,
so a steady press is silent.

Modes run in single precision, and a group 70 dB under its piece's recent peak sleeps (a kettledrum's: 100).
`tests/physics/test_twin.py` holds the modes and the contact to a slow twin. The tension, the cascade and the
rattle have none, and are held to the laws in `tests/instruments/test_sound_laws.py`.
"""
