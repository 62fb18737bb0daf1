"""A pianist at their piano, as one island."""
