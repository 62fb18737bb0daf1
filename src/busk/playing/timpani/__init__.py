"""The timpanist: which drum and which hand, and then the way of each mallet and foot.

The five built-in strokes are the mean shapes of recorded ones, which resemble the French grip of Bouënard et
al. (2010). The German strokes are the same shapes with the times and heights of their Table 1. A louder
stroke is higher and quicker. At another tempo the 0.2 s round each beat keeps its pace and the rest
stretches, until in quick playing the two peaks merge into one arc.

The choice of drums prefers few changes of tuning, changes that cut no note short, and a head that is not
slack. A pedal rocks only under a foot, and the head's tension follows its measured slope.
"""
