"""An entrance: the stage is surveyed and furnished, and the players are let in."""

import math

from busk.api.performing.perform import start_performance
from busk.body.walking.footsteps import leg_m
from busk.export.stage.entrance.survey import survey
from busk.playing.minds.claims import Claims
from busk.playing.minds.furnishing import Furnished, furnish
from busk.playing.minds.mind import Mind
from busk.playing.minds.routine import Routine, together
from busk.playing.minds.walker import Company, Walker
from busk.scene.layout import lay_out_visitors
from busk.scene.objects import Things
from busk.scene.show import Act

_GLIMPSE_S = 0.03  # of each player at rest, to see how they sit and what they hold
_LAST_PAUSE_S = 0.5


class Entrance:
    def __init__(self, claims: Claims, minds: list[Mind], others_books: set[str]) -> None:
        scene, stations = claims.scene, list(claims.stations.values())
        at_rest = start_performance(scene, stations, {}, start_s=0.0, duration_s=_GLIMPSE_S).finish()
        sites = {each.station.name: survey(each) for each in at_rest.performances}
        stage = Furnished(
            dict(claims.things), claims.stations, sites, {*scene.players, *scene.visitors, *scene.pieces}
        )
        for mind in (each for each in minds if each.player.absent):
            mind.gave_up = "is absent"
        coming = [mind for mind in minds if not mind.gave_up]
        furnish(stage, coming, others_books, scene)
        self.things: Things = stage.things
        claims.things = stage.things
        company = Company(stage, claims, others_books)
        legs_m = {each.name: leg_m(each.physique.skeleton) for each in (*stations, *lay_out_visitors(scene))}
        self._routines = {mind.name: Routine(Walker(mind, company, legs_m[mind.name])) for mind in coming}
        together(routine.come() for routine in self._routines.values())
        self.ready_s = math.ceil(10 * max((each.ready_s for each in self._routines.values()), default=0)) / 10

    def leave(self, at_s: float) -> tuple[dict[str, list[Act]], float]:
        """Each player's acts from first to last, and when the stage is empty."""
        together(routine.go(at_s) for routine in self._routines.values())
        acts = {name: routine.walker.acts for name, routine in self._routines.items()}
        return acts, round(max([at_s, *(own[-1].end_s + _LAST_PAUSE_S for own in acts.values())]), 3)
