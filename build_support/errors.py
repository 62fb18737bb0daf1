"""What stops a build."""


class BuildError(Exception):
    """The message says what could not be made, and what to check."""
