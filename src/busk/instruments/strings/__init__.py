"""Stringed instruments that a musician plays from a score. A new one is one class and one entry here."""

from busk.core.kinds import by_kind
from busk.instruments.strings.base import Strung
from busk.instruments.strings.bowed import Cello, DoubleBass, Viola, Violin
from busk.instruments.strings.fretted import BassGuitar, Guitar, Mandolin

__all__ = ["STRUNG", "Strung"]

STRUNG: dict[str, type[Strung]] = by_kind(Violin, Viola, Cello, DoubleBass, Mandolin, Guitar, BassGuitar)
