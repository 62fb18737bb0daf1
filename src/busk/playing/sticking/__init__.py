"""Planning for one who strikes: which target each note goes to, and which hand or foot plays it.

The search weighs the whole piece, so a hand is chosen now for where it must be later. It charges for a hand
that plays twice in a row, for a stream on a cymbal that changes hands, for the hand that a piece does not
favour, for a run that the leading hand does not begin, for crossing, and for a move that takes most of the
time there is.

A limb strikes only what it reaches and has time to travel to. Two notes with written limbs may be as close as
half that time, and the simulation shows whether they land.
"""
