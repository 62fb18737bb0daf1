"""From strokes to a recording: the one place where playing meets the engine."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from busk.api.performing.cue import WARM_UP_TICKS, Cue
from busk.api.planning.captured import Replay
from busk.core.units import TICK_RATE_HZ, TICK_S
from busk.engine.advance import BLOCK_TICKS, Island, Sounder, side_by_side
from busk.engine.interval import Interval
from busk.engine.record import Recorder
from busk.playing.life import Occasion
from busk.playing.plan import Stroke
from busk.playing.unevenness import uneven
from busk.scene.mapping import BlowMapping
from busk.scene.scene import Scene, Stander
from busk.scene.show import Script, Show
from busk.scene.station import Station


def start_performance(
    scene: Scene,
    stations: Sequence[Station],
    strokes: Mapping[str, Sequence[Stroke]],
    *,
    start_s: float,
    duration_s: float,
    motion: Literal["physical", "kinematic"] = "physical",
    progress: Callable[[float], None] | None = None,
    block_ticks: int = BLOCK_TICKS,
    replay: Replay | None = None,
    mapping: BlowMapping | None = None,
    has_stems: bool = False,
    show: Show | None = None,
    entrance_s: float = 0.0,
    clock_s: float = 0.0,
    lap_s: float = 0.0,
) -> Recorder:
    """Each player, about to make their strokes. The take's clock reads 0 at the strokes' time `start_s`.

    With an entrance it reads `entrance_s` then, and the take lasts until the end of the show.
    For a stretch of a piece, `clock_s` is the piece's time at the strokes' 0, and `lap_s` its loop's length.
    """
    n_ticks, zero_s = max(math.ceil(duration_s * TICK_RATE_HZ), 1), start_s - WARM_UP_TICKS * TICK_S
    occasion = Occasion(
        until_s=(WARM_UP_TICKS + n_ticks) * TICK_S, clock_s=clock_s + zero_s, lap_s=lap_s, may_rest=not replay
    )
    cue = Cue(
        zero_s=zero_s, occasion=occasion, is_physical=motion == "physical", replay=replay, mapping=mapping
    )
    techniques = {station.name: _technique(station) for station in stations}

    def island(station: Station) -> Island:
        own = strokes.get(station.name, ())
        return techniques[station.name](station, own if replay else uneven(station, own), cue)

    with side_by_side(len(stations)) as each:
        islands = list(each(island, stations))
    if show and show.script.acts:
        islands = [
            Interval(each, round(entrance_s * TICK_RATE_HZ), n_ticks, WARM_UP_TICKS) for each in islands
        ]
        n_ticks = math.ceil(show.script.duration_s * TICK_RATE_HZ)
    return Recorder(
        islands,
        scene.listener,
        n_ticks,
        warm_up_ticks=WARM_UP_TICKS,
        block_ticks=block_ticks,
        has_stems=has_stems,
        progress=progress,
        sounders=_metronomes(show.script) if show and show.script.beats_s else (),
        show=show,
    )


def _metronomes(script: Script) -> list[Sounder]:
    from busk.engine.clockwork import Clockwork

    return [Clockwork(name, script, WARM_UP_TICKS) for name in script.beats_s]


def _technique(station: Station) -> Callable[[Station, Sequence[Stroke], Cue], Island]:
    """Each is imported only if someone uses it, so that a drummer never waits for a piano."""
    if station.piano:
        from busk.api.performing.pianists import pianist as player
    elif station.strung:
        from busk.api.performing.string_players import string_player as player
    elif isinstance(station.player, Stander):
        from busk.api.performing.percussionists import percussionist as player
    else:
        from busk.api.performing.strikers import striker as player
    return player
