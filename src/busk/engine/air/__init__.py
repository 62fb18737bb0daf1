"""Sound on its way from the players to a listener.

The room's first reflections are those of one place in it, wherever a player stands, and its tail is a
feedback delay network. In the browser the listener is the camera, and the room is noise with the same decay.
"""
