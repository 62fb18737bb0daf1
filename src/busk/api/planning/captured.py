"""A capture as a performance: its blows are the notes, and the body follows its mallets."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from busk.capture.choice import MalletChoice, read_mallets
from busk.capture.mallet import MalletPath
from busk.capture.read import LARGEST_MB
from busk.core.errors import BuskError
from busk.core.text import read_bytes
from busk.core.units import HANDS, Limb
from busk.instruments.timpani import Timpano
from busk.playing.plan import Fate, Plan, Stroke
from busk.playing.strokes.itinerary import stick_velocity
from busk.playing.timpani.library import Library, is_library, parse_library
from busk.playing.timpani.recorded import blows, cut_shapes, excerpt, hands_of
from busk.playing.timpani.replay import follow, idle, stage
from busk.playing.timpani.tracing import SIDES, Trace
from busk.scene.layout import lay_out
from busk.scene.scene import Musician, Scene, Timpanist
from busk.scene.station import Station
from busk.score.score import TIME_DECIMALS, Note, Score

if TYPE_CHECKING:
    from busk.engine.recording import Performance


@dataclass(frozen=True, kw_only=True, eq=False)
class Replay:
    scene: Scene
    station: Station
    plan: Plan
    mallets: dict[Limb, MalletPath]
    speed: float

    @property
    def end_s(self) -> float:
        """On the strokes' clock."""
        return max(mallet.last_s for mallet in self.mallets.values()) / self.speed

    def traces(self, start_s: float) -> dict[Limb, Trace]:
        return {
            hand: follow(self.station, hand, self.mallets[hand], self.speed, start_s)
            if hand in self.mallets
            else idle(self.station, hand)
            for hand in HANDS
        }

    def tracking(self, performance: "Performance", start_s: float) -> dict[str, Any]:
        """How far the simulated tips were from the recorded ones: in all, and in each stroke."""
        from busk.engine.places import tips_m

        squares, strokes = [], []
        for hand, mallet in self.mallets.items():
            take_s, simulated_m = mallet.time_s / self.speed - start_s, tips_m(performance, hand)
            is_played = (take_s >= 0) & (take_s <= performance.time_s[-1])
            at_m = np.column_stack([np.interp(take_s, performance.time_s, along) for along in simulated_m.T])
            squares.append(((at_m - mallet.position_m) ** 2).sum(axis=1)[is_played])
            # A blow's stroke is all that is nearer to it than to another.
            nearest = np.searchsorted(
                (mallet.impacts_s[1:] + mallet.impacts_s[:-1]) / 2, mallet.time_s[is_played]
            )
            sums, counts = (np.bincount(nearest, each, len(mallet.impacts_s)) for each in (squares[-1], None))
            strokes += [
                {
                    "time_s": round(time_s, TIME_DECIMALS),
                    "limb": hand,
                    "rms_m": round(float(total / n) ** 0.5, 6),
                }
                for time_s, total, n in zip(mallet.impacts_s.tolist(), sums, counts, strict=True)
                if n
            ]
        rms_m = round(float(np.concatenate(squares).mean()) ** 0.5, 6)
        return {"rms_m": rms_m, "strokes": sorted(strokes, key=lambda stroke: stroke["time_s"])}


def replay(
    name: str, mallets: Sequence[MalletPath], scene: Scene, span_s: tuple[float, float], speed: float
) -> Replay:
    by_hand = hands_of(mallets)
    scene = stage(scene, by_hand)
    (station,), ((key, drum),) = lay_out(scene), scene.pieces.items()
    assert isinstance(drum, Timpano) and isinstance(station.player, Timpanist)
    low, high = drum.pitch_range()
    pitch, every_s = round((low + high) / 2), np.concatenate([mallet.impacts_s for mallet in mallets])
    by_hand = {hand: part for hand, m in by_hand.items() if len((part := excerpt(m, *span_s)).impacts_s)}
    played = sorted((blow.touch_s, hand, blow.speed_m_s) for hand, m in by_hand.items() for blow in blows(m))
    if not played:
        raise BuskError(
            f"{name}: no impact lies between --from and --to. They run from {every_s.min():.3f} s to "
            f"{every_s.max():.3f} s; choose times that take some in."
        )
    targets = {hand: f"{key}_recorded_{SIDES[hand]}" for hand in by_hand}
    notes = [
        Note(
            time_s=round(time_s, TIME_DECIMALS),
            pitch=pitch,
            velocity=stick_velocity(m_s),
            map="pitched",
            limb=hand,
        )
        for time_s, hand, m_s in played
    ]
    grip, spot = station.player.grip, station.player.spot
    fates = [
        Fate(player=station.name, limb=hand, target=targets[hand], grip=grip, spot=spot)
        for _, hand, _ in played
    ]
    preset = Stroke(
        time_s=0, limb="RF", target=fates[0].target, kind="preset", tuning=(pitch - low) / (high - low)
    )
    hits = [
        Stroke(time_s=time_s / speed, limb=hand, target=targets[hand], velocity=stick_velocity(m_s), note=n)
        for n, (time_s, hand, m_s) in enumerate(played)
    ]
    plan = Plan(
        score=Score(name=name, notes=notes),
        drum_map="gm",
        notes=fates,
        strokes={station.name: [preset, *hits]},
    )
    return Replay(scene=scene, station=station, plan=plan, mallets=by_hand, speed=speed)


def read_manner(player: Musician) -> Library:
    """The strokes that a timpanist's `manner` names: a library's, or those of one capture."""
    if not isinstance(player, Timpanist) or not player.manner:
        return {}
    path = Path(player.manner)
    if is_library(data := read_bytes(path, limit_mb=LARGEST_MB)):
        return parse_library(data, player.manner)
    if not (shapes := cut_shapes(read_mallets(path, MalletChoice())[0])):
        raise BuskError(f"{path}: no whole stroke lies between two of its impacts. Give a longer capture.")
    return {"": shapes}
