"""Compile a scene and advance it, never seeing a note."""
