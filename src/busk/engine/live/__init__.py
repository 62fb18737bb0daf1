"""The loop that is edited while it runs, a millisecond at a time, and the solids in it."""
