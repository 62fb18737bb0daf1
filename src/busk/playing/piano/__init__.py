"""A pianist: which hand and finger take each key, and how they get there."""
