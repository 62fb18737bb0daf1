"""A grand piano: its action, strings, bridge and soundboard.

A force on a key throws a hammer, the hammer strikes strings, and the strings move a bridge and a soundboard.
It never sees a note. Its three channels are the soundboard's bass side, its treble side, and the case.

The felt's force is a power of its compression, with hysteresis, solved by the drums' contact. Partial n lies
at n f sqrt(1 + B n^2), with the B of Rigaud et al. (2013, second-hand). The tuning is a tuner's: partial 2n
of each note meets partial n of its octave. No envelope is set: the bridge pushes back on each key's lowest
partials, which gives the double decay and sympathy. Each higher partial is a fast mode and a slow one, which
do not feel it. Each key's conductance is trimmed towards its neighbours' level, so one that would have been
weak dies sooner. Up to C4, the square of a loud string's slope drives its longitudinal modes.

What is left out: the bridge moves as one point, so distant strings are coupled as tightly as neighbours. The
soundboard, the case and the longitudinal modes are driven one way. There is no duplex scale. To the strings a
damper is only a loss, and it adds no weight to its key. The lid only dulls and softens. The partials are more
even in level than recorded ones, and in fast, loud passages a chord often masks the next bass note.
"""
