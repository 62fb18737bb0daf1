"""Pictures of a stage, for stills and video. They need no display and no graphics library.

The lamps, the floor, the room and the tone curve are the page's, with shade from the sky as well. In a video
only what stays nearly still casts that shade. The processor's files do not depend on how many cores drew
them, and a test holds OpenGL's within 1 level in 255 of them on average.
"""
