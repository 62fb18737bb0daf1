"""Fourth: the contacts that were made are matched to the notes that were asked for."""
