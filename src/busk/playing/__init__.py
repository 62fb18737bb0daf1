"""Sticking and strokes, never seeing a sample."""
