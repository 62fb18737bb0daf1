"""Notes and their readers."""
