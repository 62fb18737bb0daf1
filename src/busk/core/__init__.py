"""Errors, units, poses, and the types that cross packages."""
