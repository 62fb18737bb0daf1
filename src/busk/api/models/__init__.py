"""`busk.Model` and `busk model`."""
