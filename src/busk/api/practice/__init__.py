"""Playing any stretch of a piece on its own: slower, in a loop, or with a limb left to the pupil.

A lesson is a take's bars, notes and notation. A leg is a stretch of up to about 20 s, and a draft is a leg
with a short run-up, for when sound is wanted at once. A span is a few seconds of a leg, sent as soon as it is
simulated. A reel is the spans for one work, speed, loop and set of muted limbs.

The browser lays spans on its audio clock ahead of time, and reads the picture's time from that schedule, so
the two cannot drift. After a change the old reel plays on until the new one has reached the playhead. What
has rung for longer than a run-up stops where two legs meet. A band that simulates slower than it plays stops
now and then to catch up. Exports are always one simulation.
"""
