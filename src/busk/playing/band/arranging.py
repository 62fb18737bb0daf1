"""A score planned for a band: each note goes to a player, and to the next if that one cannot play it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from busk.playing.band.compasses import compass_of, is_kit
from busk.playing.band.dealing import deal, nearest_octaves
from busk.playing.band.roster import OWN
from busk.playing.plan import Fate, Stroke
from busk.scene.station import Station
from busk.score.score import Fretting, Note, Score, Steps
from busk.score.table_cells import moved_reason

SOFTEST_VELOCITY = 20  # that a controller brings a note down to: under it, a piano's hammer may not strike
_HELD_S = 0.5  # a controller's value that lasts less is only passed through

# Plans these notes for one player, filling in their fates.
Play = Callable[[Station, Score, list[Fate], list[int]], list[Stroke]]


def full_swell(swell: Steps) -> float:
    """The most that a part's controllers hold. Below it the player plays softer; the rest is the mix's."""
    starts_s = [0.0, *swell.time_s]
    spans = zip([swell.rest, *swell.value], starts_s, [*swell.time_s, float("inf")], strict=True)
    return max(value for value, start_s, end_s in spans if end_s - start_s >= _HELD_S) or 1.0


def velocities(score: Score, notes: list[Note]) -> list[int]:
    """Of one part's notes. In General MIDI volume, expression and velocity have one law, so they multiply."""
    if not notes or (swell := score.swells.get(notes[0].part)) is None:
        return [note.velocity for note in notes]
    full = full_swell(swell)
    shares = (min(swell.at(note.time_s) / full, 1.0) for note in notes)
    return [
        max(round(note.velocity * share), min(note.velocity, SOFTEST_VELOCITY))
        for note, share in zip(notes, shares, strict=True)
    ]


class Arrangement:
    def __init__(self, score: Score, stations: list[Station]) -> None:
        self._written, self._stations = score, sorted(stations, key=is_kit)  # a kit stands in for the others
        self._compasses = {station.name: compass_of(station) for station in stations}
        self._score = replace(score, notes=list(score.notes))  # as it is played
        self.fates = [Fate() for _ in score.notes]
        self.shares: dict[str, list[int]] = defaultdict(list)
        parts: dict[tuple[str, bool], list[int]] = defaultdict(list)
        for index, note in enumerate(score.notes):
            parts[note.part, note.map == "pitched"].append(index)
        for (part, is_pitched), indices in parts.items():
            self._deal(indices, self._players(part, is_pitched))

    def play(self, play: Play) -> dict[str, list[Stroke]]:
        strokes = {}
        for rank, station in enumerate(self._stations):
            own = sorted(self.shares[station.name])
            moves = [self._move(index, station) for index in own]
            strokes[station.name] = play(station, self._score, self.fates, own)
            for index, octaves in zip(own, moves, strict=True):
                if self.fates[index].status in ("unplayable", "unmapped") and self._pass_on(index, rank + 1):
                    self.fates[index] = Fate()
                elif octaves:
                    self.fates[index].octaves = octaves
                    self.fates[index].explain(moved_reason(octaves))
        return strokes

    def _players(self, part: str, is_pitched: bool, first: int = 0) -> list[Station]:
        return [
            station
            for station in self._stations[first:]
            if part in (station.parts or {}) and self._compasses[station.name].is_pitched == is_pitched
        ]

    def _deal(self, indices: list[int], players: list[Station]) -> None:
        notes = [self._written.notes[index] for index in indices]
        if not players:
            reason = "the casting gives this part no player"
            if any(notes[0].part in (station.parts or {}) for station in self._stations):
                reason += " who plays " + ("pitches" if notes[0].map == "pitched" else "drums")
            for index in indices:
                self.fates[index].give_up("unmapped", reason)
            return
        for index, note, velocity in zip(indices, notes, velocities(self._written, notes), strict=True):
            self._score.notes[index] = structs.replace(note, velocity=velocity)
        compasses = [self._compasses[station.name] for station in players]
        if compasses[0].is_pitched:
            dealt = deal(notes, compasses, (players[0].parts or {})[notes[0].part])
        else:
            ranks = range(len(players))
            dealt = [
                next((n for n in ranks if note.pitch in compasses[n].pitches), ranks[-1]) for note in notes
            ]
        names = {station.name for station in players}
        for index, note, rank in zip(indices, notes, dealt, strict=True):
            self.shares[note.player if note.player in names else players[rank].name].append(index)

    def _move(self, index: int, station: Station) -> int:
        note, compass = self._written.notes[index], self._compasses[station.name]
        if not compass.is_pitched:
            return 0
        octaves = (station.parts or {})[note.part]
        octaves += nearest_octaves(note.pitch + 12 * octaves, compass.pitches)
        # A written string and fret are those of the written pitch, on the instrument that it was written for.
        programs = (getattr(placed.piece, "PROGRAM", None) for placed in station.pieces.values())
        is_as_written = not octaves and OWN.get(self._written.programs.get(note.part, -1)) in map(
            OWN.get, programs
        )
        is_as_written |= note.player == station.name  # a table that busk wrote has those of the moved pitch
        fretting = note.fretting if is_as_written or not note.fretting else Fretting(bend=note.fretting.bend)
        self._score.notes[index] = structs.replace(
            self._score.notes[index], pitch=note.pitch + 12 * octaves, fretting=fretting
        )
        return octaves

    def _pass_on(self, index: int, first: int) -> bool:
        note = self._written.notes[index]
        others = [
            station
            for station in self._players(note.part, note.map == "pitched", first)
            if note.map == "pitched" or note.pitch in self._compasses[station.name].pitches
        ]
        if others and not note.player:
            self.shares[others[0].name].append(index)
        return bool(others) and not note.player
