"""Third: strokes become gestures, and the engine runs them."""
