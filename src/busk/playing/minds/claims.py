"""What each player needs, and who has what."""

from dataclasses import dataclass, field

from busk.core.errors import suggest
from busk.core.kinds import kind_of
from busk.core.text import printable
from busk.playing.minds.mind import Mind
from busk.scene.objects import Scorebook, Things
from busk.scene.scene import Scene
from busk.scene.station import Station

AVATAR = "the avatar"


@dataclass(frozen=True)
class Need:
    what: str  # in words
    choices: list[str]  # that would do, the likeliest first: stations by their owners, or objects
    skill: str  # that cannot be used without it
    hint: str = ""  # on why there are no choices


@dataclass
class Claims:
    """Objects and players never share a name, so one table holds both."""

    scene: Scene
    stations: dict[str, Station]
    things: Things
    holders: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, station in self.stations.items():
            if self.scene.avatar.claims in station.pieces:
                self.holders[name] = AVATAR

    def holder(self, name: str, asker: str) -> str:
        """Who keeps it from them, if anybody."""
        return "" if (holder := self.holders.get(name, "")) == asker else holder

    def claim(self, name: str, player: str) -> None:
        if name in self.stations or self.things[name].claimable:
            self.holders[name] = player

    def release(self, player: str) -> None:
        self.holders = {name: holder for name, holder in self.holders.items() if holder != player}

    def title(self, name: str) -> str:
        if name not in self.stations:
            return name
        pieces = self.stations[name].pieces
        return next(iter(pieces)) if len(pieces) == 1 else f"{name}'s instrument"

    def instrument(self, mind: Mind) -> Need:
        """Their own, or the piece that they want; then any other of the kind."""
        wants, pieces = mind.player.wants, self.scene.pieces
        first = mind.name if mind.name in self.stations else ""
        first = first or next((name for name, each in self.stations.items() if wants in each.pieces), "")
        kinds = _kinds(self.stations[first]) if first else {wants}
        others = [
            name
            for name, station in self.stations.items()
            if type(station.player) is type(mind.player)
            and (kinds == _kinds(station) or (not first and wants in _kinds(station)))
            and all(pieces[key].claimable for key in station.pieces)
        ]
        choices = [first] * (first == mind.name or first in others) + [
            each for each in others if each != first
        ]
        what = next(iter(kinds)) if len(kinds) == 1 else "instrument"
        return Need(what, choices, "playing", f"the scene has no {what} that may be claimed")

    def objects(self, mind: Mind, others_books: set[str]) -> list[Need]:
        """`others_books` hold some other piece."""
        needs = [] if mind.is_by_heart else [self._book(mind, others_books)]
        for key, skill in mind.own_skills.items():
            for word in skill.needs:
                if word == "scorebook" and not mind.is_by_heart:
                    continue
                fitting = [name for name, each in self.things.items() if word in (name, each.kind, each.is_a)]
                needs.append(Need(word, self._by_owner(fitting, mind), key, "the scene has none"))
        return needs

    def _book(self, mind: Mind, others_books: set[str]) -> Need:
        books = [name for name, each in self.things.items() if isinstance(each, Scorebook)]
        wanted, hint = mind.player.book, "the scene has none that can be carried"
        if wanted and wanted not in books:
            hint = (
                f"it is not in the scene. {suggest(wanted, books)[:-1]}"
                if books
                else "it is not in the scene"
            )
        elif wanted in others_books:
            hint = "it holds another piece"
        fitting = [
            n for n in books if wanted in ("", n) and n not in others_books and self.things[n].portable
        ]
        what = f'scorebook "{printable(wanted, most=40)}"' if wanted else "scorebook"
        return Need(what, self._by_owner(fitting, mind), "reading", hint)

    def _by_owner(self, names: list[str], mind: Mind) -> list[str]:
        """Their own come first, and then those that are nobody's. Scenery is not noticed."""
        ranks = {mind.name: 0, "": 1}
        names = [name for name in names if not self.things[name].scenery]
        return sorted(names, key=lambda name: ranks.get(self.things[name].player, 2))

    def why_not(self, need: Need, asker: str) -> str:
        """In one sentence, for a need that was not met."""
        taken = [f"{self.title(n)} is taken by {who}" for n in need.choices if (who := self.holder(n, asker))]
        if not need.choices:
            return f"found no {need.what}: {need.hint}"
        if len(taken) == len(need.choices):
            return f"found no free {need.what}: {', '.join(taken[:3])}"
        return f"found no {need.what} in time. Give them more patience_s or sight_m"


def _kinds(station: Station) -> set[str]:
    return {kind_of(placed.piece) for placed in station.pieces.values()}


def excuse(mind: Mind) -> str:
    """Why they will not even try."""
    return (
        "is absent"
        if mind.player.absent
        else mind.lacks("playing") and f"cannot play: {mind.lacks('playing')}"
    )


def start_in_place(minds: list[Mind], claims: Claims) -> None:
    """With no entrance each has at once what is free, and owners come first. Nobody needs a book."""
    willing = [mind for mind in minds if not excuse(mind)]
    for mind in willing:
        if mind.name in claims.stations and not claims.holder(mind.name, mind.name):
            claims.claim(mind.name, mind.name)
    for mind in minds:
        need = claims.instrument(mind)
        free = [name for name in need.choices if not claims.holder(name, mind.name)]
        if excuse(mind) or not free:
            mind.gave_up = excuse(mind) or claims.why_not(need, mind.name)
            continue
        claims.claim(free[0], mind.name)
        mind.place = free[0]
        for need in (each for each in claims.objects(mind, set()) if each.skill != "reading"):
            if free := [name for name in need.choices if not claims.holder(name, mind.name)]:
                claims.claim(free[0], mind.name)
            else:
                mind.unusable[need.skill] = f"{mind.name} {claims.why_not(need, mind.name)}"
