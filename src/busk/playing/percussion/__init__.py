"""Those who stand at mallet bars, hand percussion and shakers.

At bars the sticking is the drummer's search, and the hips and feet follow the work along the keyboard. The
mallet's contact is shorter towards the treble, which stands for a change of mallets. Nobody puts their sticks
down, so congas among other percussion are struck with them.
"""
