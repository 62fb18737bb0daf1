"""What musicians mean to do, from notes to gestures. It never sees a sample.

A score becomes a plan, in which each note has a limb, a target and a stroke, or the reason that it has none.
The plan then becomes a gesture. For one who strikes those steps are in `sticking` and `strokes`. The pianist,
the timpanist, string players and those who stand at percussion have packages of their own.

Besides their notes, all players look ahead, breathe, move with the beat and rest an idle hand. That is part
of the gesture, so the simulated body does it and the arms make up for it. The beat is the sinusoid that best
fits the accents, and no tempo map is read, so it works live too.
"""
