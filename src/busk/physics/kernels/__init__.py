"""The compiled loops of the sound. They never allocate, lock or raise."""
