"""Each family of instruments, played live: by a held tool, or by its simulated musician."""
