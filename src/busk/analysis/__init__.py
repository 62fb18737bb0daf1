"""Strokes, their features, the classifiers that tell them apart, and the plots of all three.

Features are standardised, and busk's own are also partly whitened by the scatter within classes.
Cross-validation within the training strokes tries four kernel widths, and keeps the smoothest unless another
is clearly better. No feature depends on where the drum is, the way that the player faces, or the hand.
"""
