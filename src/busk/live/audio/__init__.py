"""Sound to the speakers, and from another program to the hand."""

from busk.live.audio.shaking import Capture, Shaker
from busk.live.audio.speakers import Speakers

__all__ = ["Capture", "Shaker", "Speakers"]
