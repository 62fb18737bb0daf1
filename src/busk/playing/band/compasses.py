"""What a player can take on, with all their pieces."""

from busk.core.kinds import kind_of
from busk.instruments.piece import Compass
from busk.playing.sticking.drum_maps import DRUM_MAPS
from busk.scene.station import Station

_HANDS = 2
_KIT = frozenset(pitch for drums in DRUM_MAPS.values() for pitch, sound in drums.items() if sound.kind)


def compass_of(station: Station) -> Compass:
    owns = [own for placed in station.pieces.values() if (own := placed.piece.compass())]
    if owns:
        return owns[0]._replace(pitches=frozenset().union(*(own.pitches for own in owns)))
    claimed = frozenset(pitch for target in station.targets.values() for pitch in target.notes)
    return Compass(claimed | _KIT if is_kit(station) else claimed, _HANDS, is_pitched=False)


def is_kit(station: Station) -> bool:
    """Where it lacks a sound, it has something to stand in."""
    return any(kind_of(placed.piece) in ("kick", "snare") for placed in station.pieces.values())
