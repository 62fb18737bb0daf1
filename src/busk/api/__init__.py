"""The few names that users import."""
