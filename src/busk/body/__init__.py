"""Skeletons, figures, inverse kinematics and torques."""
