"""Planning for one who strikes: which target each note goes to, and which hand or foot plays it."""
