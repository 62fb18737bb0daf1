"""A pianist: which hand and finger take each key, and how they get there.

1. Hands. A conditional random field gives each note's chance of being in either hand. A search then divides
   each chord, counting what a hand cannot span or reach in time.
2. Fingers. A second field, the mean of five fits, scores each note and its pairing with the three before it.
   Its measures of stretch follow Parncutt et al. (1997, from memory). Rules and written fingers enter here,
   so that their neighbours adapt. So does a charge for changing fingers on a slowly repeated key, which
   editors print too often to learn from. A bundled rule is firm for a run from root to root. For a fragment
   it is only a leaning, since editors finger fragments to suit what is around them.
3. Search. A beam search over the whole hand's state, held notes included, takes the likeliest fingers that
   can hold each chord. The pedal is not counted on to excuse a short hold.

Editors finger about one note in six, so the fit maximises the likelihood of the printed fingers, summed over
all the others. `build_support/fit_pianist.py` writes `hands.json` and `fingers.json`, which are run with
NumPy alone. The hands are fingered apart, so one may cross over with its thumb and pass through the other.
"""
