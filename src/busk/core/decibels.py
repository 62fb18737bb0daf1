"""Levels, and the time in which a sound falls by 60 dB."""

import math
from typing import Any, TypeVar

from busk.core.units import Array

Level = TypeVar("Level", float, Array)

NEPERS_IN_60_DB = math.log(1000)


def gain_of(level_db: Level) -> Level:
    """The factor on an amplitude."""
    return 10 ** (level_db / 20)


def t60_of(frequency_hz: Any, quality: Any) -> Any:
    """In seconds, for a mode of this Q."""
    return NEPERS_IN_60_DB * quality / (math.pi * frequency_hz)
