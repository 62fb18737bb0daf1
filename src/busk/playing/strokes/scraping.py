"""A stick that is drawn along a ridged piece, from its hit point to the mirror-image place."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from busk.core.gesture import N_CHANNELS
from busk.core.pose import X
from busk.core.spline import Spline
from busk.playing.sticking.ornaments import SCRAPE_M_S
from busk.playing.strokes.itinerary import Visit
from busk.scene.station import Station

_RETURN_S = 0.2


def scraped(path: Spline, station: Station, visits: Sequence[Visit]) -> Spline:
    knots: list[tuple[float, np.ndarray]] = []
    for visit, following in pairwise(visits):
        target, stop = visit.stance.target, visit.stop
        if target and target.touch == "scrape" and stop.leave_s > stop.arrive_s:
            most_m = 1.5 * SCRAPE_M_S * (stop.leave_s - stop.arrive_s)
            way_m = station.pieces[target.piece].pose.direction(
                np.clip(-2 * target.local_m[0], -most_m, most_m) * X
            )
            back_s = stop.leave_s + min(0.9 * (following.stop.arrive_s - stop.leave_s), _RETURN_S)
            knots += [(stop.arrive_s, 0 * X), (stop.leave_s, way_m), (back_s, 0 * X)]
    if not knots:
        return path
    return path + Spline.through(*zip(*knots, strict=True)) @ np.eye(3, N_CHANNELS)
