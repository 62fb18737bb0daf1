"""A live scene, its instruments, and the world outside it: OSC, sound cards, devices and the recording."""
