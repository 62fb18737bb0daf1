"""Stopped strings as travelling waves, under a bow or a plectrum, and the bodies that they drive.

The tool is each string's one junction, and its force goes back into the arm. The hair grips by a hyperbolic
friction curve, on a string that also twists, and grains of rosin that are swapped as it slides make the bow's
noise. A blade is a spring that carries the string until it slides off. On a guitar it also pushes the string
towards the body; that swing is flatter and dies sooner, so partials beat and decay twice.

A finger, a bow or a blade acts only on the strings that it is meant for. The body does not push back on the
strings, and bowed ones have no stiffness. A bow's start is cleaner than a real one's.
"""
