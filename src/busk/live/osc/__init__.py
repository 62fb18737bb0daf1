"""Open Sound Control: packets, patterns, a router and sockets. It knows nothing of scenes."""
