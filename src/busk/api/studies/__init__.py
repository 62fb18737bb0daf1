"""`busk.analyze`, `busk.load_capture` and `busk impedance`."""
