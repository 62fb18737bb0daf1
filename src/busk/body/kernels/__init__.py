"""The compiled loops of the body. They never allocate, lock or raise."""
