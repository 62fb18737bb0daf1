"""From a note to a target on whatever kit there is."""

from typing import NamedTuple

from busk.core.kinds import kind_of
from busk.instruments.piece import Piece
from busk.playing.sticking.drum_maps import DRUM_MAPS, Sound
from busk.playing.timpani.parts import TIMPANI_WORDS
from busk.scene.station import Station, Target
from busk.score.score import Articulation, DrumMap, Note

# Where a kit lacks a kind of piece: the nearest kinds, in order, and where to hit them. A hand that took
# over the kick's or the pedal's part would have none left for its own, so those have no stand-in.
_NEAREST: dict[str, tuple[tuple[str, str], ...]] = {
    "snare": (("tom", "center"),),
    "tom": (("snare", "center"),),
    "hihat": (("ride", "bow"), ("cowbell", "top"), ("crash", "bow")),
    "ride": (("crash", "bow"), ("hihat", "bow"), ("china", "bow")),
    "crash": (("china", "edge"), ("ride", "edge"), ("splash", "edge"), ("hihat", "edge")),
    "splash": (("crash", "edge"), ("china", "edge"), ("ride", "edge"), ("hihat", "edge")),
    "china": (("crash", "edge"), ("splash", "edge"), ("ride", "edge"), ("hihat", "edge")),
    "cowbell": (("ride", "bell"), ("snare", "cross")),
}
CYMBALS = {"hihat", "ride", "crash", "splash", "china"}  # the kinds that ring on, and can be stopped
_POINTS: dict[Articulation, str] = {"cross": "cross", "rimshot": "rim", "bell": "bell", "edge": "edge"}
_OPENNESS: dict[Articulation, float] = {"open": 1.0, "half": 0.4, "closed": 0.0}
LACKING = "the kit has no"  # how a reason starts, for a note that is not where it was written
_OPEN_HIHAT = 46  # in General MIDI


class Route(NamedTuple):
    target: Target | None
    reason: str = ""  # why there is no target, or why it is not quite the one asked for
    kind: str = ""  # of the target's piece
    openness: float | None = None  # of the hi-hat, for a stick's note on it
    is_stand_in: bool = False
    stands_for: str = ""  # the sound that was asked for, where the kit lacks it

    @property
    def is_pedal(self) -> bool:
        return self.target is not None and self.target.touch == "pedal"


class Router:
    def __init__(self, station: Station, drum_map: DrumMap) -> None:
        self._station, self._drum_map = station, drum_map
        self._claimed = {pitch: target for target in station.targets.values() for pitch in target.notes}
        self._by_kind: dict[str, list[str]] = {}  # from the smallest, and then in the scene's order
        for placed in sorted(station.pieces.values(), key=lambda placed: _radius_m(placed.piece)):
            self._by_kind.setdefault(kind_of(placed.piece), []).append(placed.name)
        self._known: dict[tuple[int, str, str, tuple[Articulation, ...]], Route] = {}

    def route(self, note: Note) -> Route:
        key = (note.pitch, note.map, note.hit_point, note.articulations)
        if key not in self._known:
            self._known[key] = self._follow_lane(note) if note.hit_point else self._find(note)
        return self._known[key]

    def _follow_lane(self, note: Note) -> Route:
        """A pattern names its targets. One that the kit lacks is found by its number, as any note's is."""
        if target := self._station.targets.get(note.hit_point):
            return self._articulate(target, "", Sound("", openness=float(note.pitch == _OPEN_HIHAT)), note)
        route = self._find(note)
        nearest = f"{route.target.piece} is nearest" if route.target else "nothing like it"
        return route._replace(reason=f"{LACKING} {note.hit_point}, and {nearest}")

    def _find(self, note: Note) -> Route:
        if note.map == "pitched":
            return Route(None, "a pitched note, which a drum kit does not play")
        drum_map = self._drum_map if note.map == "auto" else note.map
        sound = DRUM_MAPS[drum_map].get(note.pitch, Sound(""))
        if note.pitch in self._claimed:
            return self._articulate(self._claimed[note.pitch], "", sound._replace(is_stand_in=False), note)
        if not sound.name:
            return Route(None, f"note {note.pitch} is not in the {drum_map} drum map")
        others = () if sound.point == "pedal" else _NEAREST.get(sound.kind, ())
        for kind, point in ((sound.kind, sound.point), *others):
            if pieces := self._by_kind.get(kind):
                piece = pieces[round(sound.rank * (len(pieces) - 1))]
                is_exact = kind == sound.kind and not sound.is_stand_in
                reason = "" if is_exact else f"{LACKING} {sound.name}, and {piece} is nearest"
                route = self._articulate(self._station.targets[f"{piece}_{point}"], reason, sound, note)
                return route if is_exact else route._replace(stands_for=sound.name)
        return Route(None, f"{LACKING} {sound.name}, and nothing like it")

    def _articulate(self, target: Target, reason: str, sound: Sound, note: Note) -> Route:
        """A written stroke moves the note to another point of the same piece."""
        kind, reasons = kind_of(self._station.pieces[target.piece].piece), [reason] if reason else []
        openness = sound.openness
        if openness is None:  # a hi-hat in another piece's place is shut to keep time, and open to crash
            openness = float(target.touch == "shoulder")
        for word in note.articulations:
            point = "pedal" if word == "splash" else _POINTS.get(word)
            if word in _OPENNESS and kind == "hihat":
                openness = _OPENNESS[word]
            elif point and f"{target.piece}_{point}" in self._station.targets:
                target = self._station.targets[f"{target.piece}_{point}"]
            elif (
                point
                or word in _OPENNESS
                or word in TIMPANI_WORDS
                or (word == "choke" and kind not in CYMBALS)
            ):
                reasons.append(f'"{word}" does not apply to {target.piece}')
        is_stick_on_hihat = kind == "hihat" and target.touch != "pedal"
        return Route(
            target, "; ".join(reasons), kind, openness if is_stick_on_hihat else None, sound.is_stand_in
        )


def _radius_m(piece: Piece) -> float:
    face = piece.face()
    return face.radius_m if face else 0.0
