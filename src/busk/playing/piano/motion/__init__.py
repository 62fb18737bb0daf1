"""From a pianist's presses to the motion of their whole body."""
