"""A played take, and what it was made from, as bytes."""
