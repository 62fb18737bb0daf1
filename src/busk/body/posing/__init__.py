"""Inverse kinematics for a whole piece, frame by frame, ahead of playing it."""
