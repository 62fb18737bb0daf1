"""Mallet bars, hand percussion and shakers."""

from busk.core.kinds import by_kind
from busk.instruments.percussion.bars import Glockenspiel, Keyboard, Marimba, Vibraphone
from busk.instruments.percussion.hand_drums import Bongo, Conga, Timbale
from busk.instruments.percussion.shaker import Shaker
from busk.instruments.percussion.small import Agogo, Castanets, Claves, Guiro, Tambourine, Triangle, WoodBlock
from busk.instruments.piece import Piece

__all__ = ["HAND_PERCUSSION", "KEYBOARDS", "Keyboard", "Shaker"]

HAND_PERCUSSION: dict[str, type[Piece]] = by_kind(
    Conga, Bongo, Timbale, Agogo, WoodBlock, Claves, Triangle, Tambourine, Castanets, Guiro
)
KEYBOARDS: dict[str, type[Piece]] = by_kind(Marimba, Vibraphone, Glockenspiel)
