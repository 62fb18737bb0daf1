"""The compiled loop that joins a body to the sound."""
