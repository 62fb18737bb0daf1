"""A scene that is edited while it runs, a millisecond at a time."""
