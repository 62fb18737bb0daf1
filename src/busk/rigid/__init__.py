"""Free objects, their joints, and how they feel and sound to the touch."""
