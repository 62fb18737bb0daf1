"""Second: an opened source is read and planned, with remarks on the plan."""
