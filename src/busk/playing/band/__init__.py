"""A band: who is hired for a score, where they stand, and who takes each note.

Each part has a player, and the seats that are left go where they save most notes. A part of a few notes goes
to a player who is free just then. With more parts than seats, those that clash least share one. Chords are
dealt among a part's players from the top down, and a tune stays with one of them.
"""
