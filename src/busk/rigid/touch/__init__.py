"""How solids feel: a proxy that stays on their surfaces, friction, textures, sheets and a grip.

All of it happens in the 1 kHz loop, between the rigid bodies' steps. The force is a solid's stiffness times
the way from the hand to the proxy, with a damping that takes back the energy that a force held for a tick
would add. As in DIMPLE, only the cursor's centre meets a sphere.

The proxy has a fixed number of strides in a tick, which bounds how fast it or a wall may move. A solid that
is put far from where it was heading has jumped, and sweeps nothing along. If two solids crush the proxy, one
of them is not felt until the cursor is clear of it. A held tool turns exactly with the hand, and gives way by
moving aside.
"""
