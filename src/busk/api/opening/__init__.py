"""First: the arguments are checked, the source is recognised, and its scene is loaded."""
