"""A model by itself: its modes, its sound and its pictures."""
