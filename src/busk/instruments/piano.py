"""A grand piano. Its frame and its keys' places are in `core/keyboard.py`."""

from busk.instruments.piece import Piece, Position


class Piano(Piece, frozen=True, kw_only=True, tag="piano"):
    position_m: Position = (0.0, 0.4, 0.73)
