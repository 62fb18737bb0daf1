"""From a score to a plan: who plays each note, with which limb, and where."""

from busk.playing.band.arranging import Arrangement
from busk.playing.percussion.bar_part import BarPart
from busk.playing.percussion.shaking import play_shakers
from busk.playing.piano.part import PianoPart, school
from busk.playing.plan import Alternative, Fate, Plan, Stroke
from busk.playing.sticking.costs import Weights
from busk.playing.sticking.drum_maps import detect_drum_map
from busk.playing.sticking.drummer import Drummer
from busk.playing.strings.part import StringPart
from busk.playing.timpani.parts import names_timpani, timpani_parts
from busk.playing.timpani.timpanist import TimpaniPart
from busk.scene.scene import Pianist
from busk.scene.station import Station
from busk.score.score import DrumMap, Note, NoteMap, Score, UsualMap


def plan_score(
    score: Score,
    stations: list[Station],
    *,
    speed: float = 1.0,
    drum_map: DrumMap | None = None,
    weights: Weights | None = None,
    from_s: float = 0.0,
    alternatives: int = 0,
) -> Plan:
    """The strokes' times are the score's divided by `speed`. With no `drum_map`, the notes decide.

    A piano's pedals start as they are at `from_s`, and each of its hands is given so many `alternatives`.
    """
    known_map, others = drum_map or detect_drum_map(score), list[Alternative]()

    def play(station: Station, score: Score, fates: list[Fate], own: list[int]) -> list[Stroke]:
        if isinstance(station.player, Pianist):
            part = PianoPart(station.name, school(station.player), score, fates, speed)
            strokes = part.play(own, from_s)
            others.extend(part.alternatives(alternatives))
            return strokes
        if station.strung:
            return StringPart(station, score, fates, speed).play(own)
        if station.keyboard:
            return BarPart(station, score, fates, speed).play(own)
        if station.shakers:
            return play_shakers(station, score, fates, own, speed)
        if station.tuners:
            return TimpaniPart(station, score, fates, speed).play(own)
        return Drummer(station, score, fates, speed).play(own, known_map, weights or Weights())

    if stations[0].parts is None:
        fates = [Fate() for _ in score.notes]
        shares = _share_parts(score, stations, fates)
        strokes = {station.name: play(station, score, fates, shares[station.name]) for station in stations}
    else:
        arrangement = Arrangement(score, stations)
        strokes, fates = arrangement.play(play), arrangement.fates
    return Plan(score=score, drum_map=known_map, notes=fates, strokes=strokes, alternatives=others)


def usual_map(stations: list[Station]) -> UsualMap:
    """A table's numbers are pitches where its part is a timpanist's or a pianist's, and else drums."""
    players, has_timpani = _by_part(stations), any(station.tuners for station in stations)
    has_piano = any(station.piano for station in stations)

    def of_part(part: str) -> NoteMap:
        if station := players.get(part.casefold()):
            return "auto" if _is_drummer(station) else "pitched"
        is_named = (has_timpani and names_timpani(part)) or (has_piano and "piano" in part.casefold())
        return "pitched" if is_named or not _is_drummer(stations[0]) else "auto"

    return of_part


def _is_drummer(station: Station) -> bool:
    return not (station.tuners or station.keyboard or station.piano or station.strung)


def _by_part(stations: list[Station]) -> dict[str, Station]:
    return {station.name.casefold(): station for station in reversed(stations)} | {
        station.player.part.casefold(): station for station in reversed(stations) if station.player.part
    }


def _share_parts(score: Score, stations: list[Station], fates: list[Fate]) -> dict[str, list[int]]:
    """Each player's notes. A part that nobody asks for goes to its namesake, or the first of its kind.

    One at keys, strings or bars who has the part that they asked for takes no other, and so can accompany.
    """
    players, timpani = _by_part(stations), timpani_parts(score)
    drummer = min(filter(_is_drummer, stations), key=lambda each: each.is_standing, default=stations[0])
    timpanist = next((station for station in stations if station.tuners), None)
    parts = {part.casefold() for part in (*score.parts, *score.programs) if part}
    melodists = [station for station in stations if station.piano or station.strung or station.keyboard]
    free = next((station for station in melodists if station.player.part.casefold() not in parts), None)

    claimants = {
        pitch: station
        for station in reversed(stations)
        if station.is_standing and _is_drummer(station)
        for target in station.targets.values()
        for pitch in target.notes
    }

    def first_for(note: Note) -> Station | None:
        if note.map != "pitched":
            return claimants.get(note.pitch, drummer)
        if not melodists or (timpanist and note.part in timpani):
            return timpanist or stations[0]
        return free if note.part else free or melodists[0]

    shares: dict[str, list[int]] = {station.name: [] for station in stations}
    for index, note in enumerate(score.notes):
        if station := players.get(note.part.casefold()) or first_for(note):
            shares[station.name].append(index)
        else:
            fates[index].give_up("unmapped", "no player has this part")
    return shares
