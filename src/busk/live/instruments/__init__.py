"""The instruments of a live scene: played by a held tool, or by their simulated musicians."""
