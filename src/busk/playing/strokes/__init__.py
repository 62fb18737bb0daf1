"""The gesture of one who strikes: the paths of sticks and feet, and the posture behind them.

The quicker the strokes, the less the hand joins in, until the stick's bounce and the fingers do it all. Each
hand lands to its own side of a hit point, so the beads never meet. For a rim shot the stick is sloped so that
its shaft meets the hoop just after the bead meets the head. A cross-stick lies on the head under the hand,
which damps it; a traditional grip does not turn over, so its cross-sticks go to the other hand. A choke damps
the plate according to how near the fingers really are.

Between strokes a stick takes the least awkward of some two hundred detours that clears the pieces.
"""
