"""Compile a scene and advance it, never seeing a note.

One blow is one contact, although a head or a plate may catch up with the tool several times in it. A stick
collides with any piece, meant or not. Stands, other sticks and the body are only steered clear of.

`advance.py` says what an island is. `striker.py`, `pianist`, `strings` and `percussion` each make one kind,
and `record.py` runs some into a `Recording`.
"""
