"""From a notated score to a performance of it."""
