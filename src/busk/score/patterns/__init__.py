"""What drummers already have: GrooveScribe links, ASCII tabs, and Hydrogen songs and patterns."""
