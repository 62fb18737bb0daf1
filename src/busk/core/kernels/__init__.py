"""What the live loop's compiled parts share."""
