"""Users' own figures: H-Anim and GLB readers, and the skeleton that is simulated for one.

The simulated body has the figure's trunk, shoulders, hips and limbs, as the mean of its two sides. Where the
figure lacks a joint that moves, such as a collar bone, the next bone shifts instead. Twist bones only follow
their parents. The export is in metres, with no scale on any bone.
"""
