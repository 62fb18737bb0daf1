"""What is where, as a TOML file."""
