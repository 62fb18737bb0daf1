"""Simulated musicians play simulated instruments."""
