"""The local server behind the browser."""
