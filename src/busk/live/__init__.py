"""The world outside a live scene: OSC, sound cards, MIDI, haptic devices and the recording."""
