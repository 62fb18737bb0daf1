"""Compile a scene and advance it, never seeing a note.

One blow is one contact, although a head or a plate may catch up with the tool several times in it. Nothing
but a tool and what it plays collides: stands, other sticks and the body are only steered clear.
"""
