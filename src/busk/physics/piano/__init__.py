"""A grand piano: its action, strings, bridge and soundboard."""
