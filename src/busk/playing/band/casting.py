"""A band for a score: the scene's own players and casting come first, and the rest are hired."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, combinations, count

from msgspec import structs

from busk.core.errors import BuskError, suggest
from busk.core.text import printable
from busk.instruments.piece import Piece
from busk.playing.band.arranging import Arrangement
from busk.playing.band.balance import Load, faders_db
from busk.playing.band.compasses import compass_of
from busk.playing.band.dealing import best_octaves, kept_octaves
from busk.playing.band.hiring import Demand, choose_offers, percussion_for
from busk.playing.band.roster import ROSTER, SET_UPS, Instrument, instrument_at
from busk.playing.band.staging import audience, places
from busk.scene.check import MOST_PLAYERS
from busk.scene.layout import lay_out
from busk.scene.scene import Listener, Role, Scene
from busk.score.score import Note, Score
from busk.score.table_cells import octaves_text

_FEW = 0.01  # a part with this share of the notes has no player of its own, if another is free just then
_BREATH_S = 0.3  # between two parts that one player takes in turn


def cast(scene: Scene, score: Score) -> Scene:
    """The scene with a player for every part, and a casting that names only players and says the octaves."""
    band = _Band(scene, score)
    band.hire()
    return band.balanced(band.staged())


def casting_lines(scene: Scene) -> list[str]:
    roles = [(printable(part, most=40) or "(no name)", role) for part, role in (scene.casting or {}).items()]
    width = max(len(part) for part, _ in roles)
    return [
        f"  {part:<{width}}  {', '.join(role.players) or 'nobody'}"
        + (f", {octaves_text(role.octaves)}" if role.octaves else "")
        for part, role in roles
    ]


def stray_lines(scene: Scene, score: Score) -> list[str]:
    """A band may be kept for another song, so a part that is not there is no fault."""
    return [
        f'{scene.name} casts "{printable(name, most=40)}", and {score.name} has no such part. '
        + suggest(name, parts)
        for parts in [score.parts]
        for name in scene.casting or {}
        if _part_called(name, parts) is None
    ][:3]


def _part_called(name: str, parts: Collection[str]) -> str | None:
    alike = (part for part in parts if part.strip().casefold() == name.strip().casefold())
    return name if name in parts else next(alike, None)


class _Band:
    def __init__(self, scene: Scene, score: Score) -> None:
        self._scene, self._score = scene, score
        self._notes: dict[str, list[Note]] = defaultdict(list)
        for note in score.notes:
            self._notes[note.part].append(note)
        self._hired: dict[str, Instrument] = {}
        self._own = {station.name: instrument_at(station) for station in lay_out(scene)}
        self._asked: set[str] = set()
        self._players: dict[str, list[str]] = {}  # by part
        self._octaves: dict[str, int] = {}

    def hire(self) -> None:
        for name, role in (self._scene.casting or {}).items():
            if (part := _part_called(name, self._notes)) is not None:
                self._follow(part, role)
        for name, player in self._scene.players.items():
            for part in self._notes:
                if part.casefold() in (player.part.casefold() or None, name.casefold()):
                    self._players[part] = list(dict.fromkeys([*self._players.get(part, []), name]))
        for part, notes in self._notes.items():  # a note table says who played it
            names = dict.fromkeys(note.player for note in notes if note.player)
            if part not in self._players and names and all(map(self._is_known, names)):
                self._players[part] = [self._seat(_instrument_of(name), name) for name in names]
        self._hire_the_rest([part for part in self._notes if part not in self._players])
        if (n_players := len(self._scene.players) + len(self._hired)) > MOST_PLAYERS:
            raise BuskError(
                f"{self._scene.name}: the casting has {n_players} players, and the limit is {MOST_PLAYERS}. "
                "Give a player several parts, by their name."
            )
        if not n_players:
            raise BuskError(f"{self._scene.name}: the casting leaves out every part. Give one an instrument.")

    def staged(self) -> Scene:
        scene = self._scene
        first = next(iter(scene.players), "")
        players = dict(scene.players)
        pieces = {
            name: structs.replace(piece, player=piece.player or first) for name, piece in scene.pieces.items()
        }
        behind_m = min((player.position_m[1] for player in players.values()), default=None)
        spots = places(self._hired, behind_m)
        for name, instrument in self._hired.items():
            (position_m, turn_deg), model = spots[name], instrument.scene
            players[name] = structs.replace(
                model.players[instrument.player], position_m=position_m, turn_deg=turn_deg, part=""
            )
        # In the roster's order, so that a kit's cowbell keeps its name whoever was hired first.
        for name in sorted(self._hired, key=lambda name: (list(ROSTER).index(self._hired[name].name), name)):
            pieces |= self._pieces_of(name, {*pieces, *players})
        listener = scene.listener
        if listener == Listener() and self._hired:
            alone = structs.replace(next(iter(self._hired.values())).scene.listener, gain_db=0.0)
            listener = audience([each.position_m for each in players.values()]) if len(players) > 1 else alone
        casting = {part: Role(players=tuple(names)) for part, names in self._players.items()}
        return self._with_octaves(
            replace(scene, players=players, pieces=pieces, listener=listener, casting=casting)
        )

    def balanced(self, scene: Scene) -> Scene:
        """A fader that the scene has moved is left where it is."""
        stations = {station.name: station for station in lay_out(scene)}
        shares = Arrangement(self._score, list(stations.values())).shares
        instruments = {name: own for name, own in self._own.items() if own} | self._hired
        loads = {
            name: Load(
                instrument=instrument,
                station=stations[name],
                notes=[self._score.notes[index] for index in sorted(shares[name])],
                distance_m=math.dist(scene.players[name].position_m[:2], scene.listener.position_m[:2]),
            )
            for name, instrument in instruments.items()
        }
        faders = faders_db(self._score, loads)
        for name in sorted(instruments.keys() - faders):  # they only take what a colleague cannot play
            fellows = (faders[other] for other in faders if instruments[other] is instruments[name])
            faders[name] = next(fellows, 0.0)
        return replace(
            scene,
            players={
                name: structs.replace(
                    each, gain_db=(name not in self._hired and each.gain_db) or faders.get(name, 0.0)
                )
                for name, each in scene.players.items()
            },
        )

    def _pieces_of(self, player: str, taken: set[str]) -> dict[str, Piece]:
        """Their names end as the player's does, unless that is taken."""
        instrument, names = self._hired[player], {"": ""}
        for key in instrument.scene.pieces:
            endings = chain([player.removeprefix(instrument.player)], _endings())
            names[key] = next(key + ending for ending in endings if key + ending not in taken)
        parts = (part for part, players in self._players.items() if player in players)
        main = max(parts, key=lambda part: len(self._notes[part]))
        set_up = SET_UPS.get((instrument.name, self._score.programs.get(main, 0)), {})
        return {
            names[key]: structs.replace(piece, player=player, on=names[piece.on], **set_up)
            for key, piece in instrument.scene.pieces.items()
        }

    def _with_octaves(self, scene: Scene) -> Scene:
        compasses = {station.name: compass_of(station) for station in lay_out(scene)}
        casting = {}
        for part, names in self._players.items():
            notes = [note for note in self._notes[part] if note.map == "pitched"]
            ranges = {name: compasses[name].pitches for name in names if compasses[name].is_pitched}
            best = best_octaves(notes, frozenset().union(*ranges.values())) if ranges else 0
            octaves = self._octaves.get(part, kept_octaves(notes, ranges, best))
            casting[part] = Role(players=tuple(names), octaves=octaves)
        return replace(scene, casting={part: casting[part] for part in self._notes})

    def _follow(self, part: str, role: Role) -> None:
        names = []
        for name in role.players:
            if name in self._scene.players or (name in self._hired and name not in ROSTER):
                names.append(name)
            elif name in ROSTER:
                names.append(self._seat(ROSTER[name]))
            elif self._is_known(name):
                names.append(self._seat(_instrument_of(name), name))
            else:
                raise BuskError(
                    f'{self._scene.name}: casting gives "{printable(part, most=40)}" '
                    f'to "{printable(name, most=40)}", '
                    f"which is no player or instrument. {suggest(name, [*self._scene.players, *ROSTER])}"
                )
        self._players[part] = list(dict.fromkeys(names))
        if role.octaves is not None:
            self._octaves[part] = role.octaves

    def _is_known(self, name: str) -> bool:
        return name in self._scene.players or _instrument_of(name) is not None

    def _seat(self, instrument: Instrument | None, name: str = "") -> str:
        """Someone of the scene who has that instrument and no part is asked first."""
        busy = {*self._asked, *(each for names in self._players.values() for each in names)}
        for idle in (
            each for each in self._own if not name and each not in busy and self._own[each] is instrument
        ):
            self._asked.add(idle)
            return idle
        taken = {*self._scene.players, *self._scene.pieces, *self._hired}
        if instrument and not (name and name in taken):
            name = name or next(
                instrument.player + e for e in _endings() if instrument.player + e not in taken
            )
            self._hired[name] = instrument
        return name

    def _hire_the_rest(self, parts: list[str]) -> None:
        drums = {part for part in parts if any(note.map != "pitched" for note in self._notes[part])}
        tuned = [part for part in parts if any(note.map == "pitched" for note in self._notes[part])]
        n_seats = MOST_PLAYERS - len(self._scene.players) - len(self._hired)
        kit = (
            percussion_for([n for n in self._score.notes if n.part in drums and n.map != "pitched"])
            if drums
            else []
        )
        if n_seats - len(kit) < min(len(tuned), 8):  # a kit alone can stand in for the others
            kit = kit[-1:]
        drummers = [self._seat(ROSTER[name]) for name in kit]
        self._players |= {part: list(drummers) if part in drums else [] for part in parts}
        groups = self._grouped(tuned, max(n_seats - len(kit), 1))
        demands = [self._demand(group) for group in groups]
        for group, offer in zip(groups, choose_offers(demands, n_seats - len(kit)), strict=True):
            names = [self._seat(ROSTER[name]) for name in offer.instruments]
            for part in group:
                self._players[part] += names

    def _demand(self, parts: list[str]) -> Demand:
        notes = sorted(
            (n for part in parts for n in self._notes[part] if n.map == "pitched"), key=lambda n: n.time_s
        )
        return Demand(notes=notes, program=self._score.programs.get(parts[0], 0))

    def _grouped(self, parts: list[str], n_seats: int) -> list[list[str]]:
        """Parts that share their players, the longest first: a piano's two staves, one that fills another's
        rests, and then those that clash least, until there are seats for all.
        """
        parts = sorted(parts, key=lambda part: -len(self._notes[part]))
        groups = {part: [part] for part in parts[: 4 * MOST_PLAYERS]}
        for rank, part in enumerate(parts[4 * MOST_PLAYERS :]):
            groups[parts[rank % len(groups)]].append(part)
        busy = {part: set().union(*map(self._busy, group)) for part, group in groups.items()}
        kinds = {part: self._demand([part]).offers[0].instruments[0] for part in groups}
        staves = {part: {note.staff for note in self._notes[part]} for part in groups}

        def cost(host: str, guest: str) -> float:
            """0 where they belong together anyway."""
            clash, is_alike = len(busy[host] & busy[guest]), kinds[host] == kinds[guest]
            if (
                is_alike
                and staves[host] | staves[guest] == {1, 2}
                and len(staves[host]) == len(staves[guest]) == 1
            ):
                return 0.0
            is_few = len(self._notes[guest]) < _FEW * len(self._score.notes)
            ease = ROSTER[kinds[host]].compass.voices
            return clash / ease + (0.0 if is_few else 0.5) + (0 if is_alike else 5 + 0.1 * len(busy[guest]))

        while len(groups) > 1:
            least, host, guest = min((cost(*pair), *pair) for pair in combinations(groups, 2))
            if least and len(groups) <= n_seats:
                break
            groups[host] += groups.pop(guest)
            busy[host] |= busy[guest]
            staves[host] |= staves[guest]
        return list(groups.values())

    def _busy(self, part: str) -> set[int]:
        return {
            step
            for note in self._notes[part]
            for step in range(
                int(note.time_s / _BREATH_S), int((note.time_s + min(note.duration_s, 8)) / _BREATH_S) + 2
            )
        }


def _endings() -> Iterator[str]:
    return (f"_{number}" if number > 1 else "" for number in count(1))


def _instrument_of(player: str) -> Instrument | None:
    """Of a player with a name that hiring gives, such as violinist_2."""
    return next((each for each in ROSTER.values() if re.fullmatch(rf"{each.player}(_\d+)?", player)), None)
