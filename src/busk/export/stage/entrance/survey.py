"""What one who walks up to a station finds there. It is read off the meshes, whatever the instrument."""

import numpy as np

from busk.body.walking.footsteps import HALF_STANCE_M, shuffle
from busk.body.walking.posture import Body
from busk.core.mesh import place
from busk.core.sampling import surface_points_m
from busk.core.shapes import circle
from busk.core.units import Array
from busk.engine.recording import Performance
from busk.export.stage.entrance.holdings import Holdings, pose_at
from busk.export.stage.kit import kit_nodes
from busk.export.stage.player import player_nodes
from busk.instruments.looks import piano_case
from busk.scene.objects import MusicStand
from busk.scene.placing import heading_rad, put_at
from busk.scene.show import Site
from busk.scene.station import Station

SITTING_S, SETTING_FEET_S = 2.2, 1.0
_TAKING_UP_S = {"nothing": 0.9, "tools": 1.8, "instrument": 2.6, "bow": 4.0}
_WIDEST_STRADDLED_M = 0.24  # half of a seat
_BEHIND_M = 0.62  # one who stands comes to their place from this far back


def survey(performance: Performance) -> Site:
    station, floor = performance.station, performance.station.pose
    holdings = Holdings(
        station, Body(performance.skeleton), [*kit_nodes(performance, 0), *player_nodes(performance)]
    )
    posture = holdings.posture(0.0)
    is_seated, pelvis_m = holdings.is_seated(posture), floor.inverse().point(posture["root"][0])
    clouds_m = [floor.inverse().point(surface_points_m(meshes)) for meshes in holdings.standing_meshes()]
    way, side = _way_to_the_seat(clouds_m, pelvis_m) if is_seated else _way_to_stand(pelvis_m)
    # One who stands at a wide instrument moves along it.
    xs_m = [
        floor.inverse().point(target.position_m)[0] * (not is_seated) for target in station.targets.values()
    ]
    range_m = np.outer(np.linspace(min(xs_m, default=0), max(xs_m, default=0), 12), (0.6, 0, 0))
    player_m = 0.14 * circle(np.linspace(0, 6, 12)) + np.append(pelvis_m[:2], 0.8)
    solid_m = [floor.point(np.concatenate([*clouds_m, player_m]))]
    solid_m += [surface_points_m(rest.support) for rest in holdings.rests(0.0)]
    kept_clear_m = [floor.point(np.concatenate([range_m, player_m, way[:, :3]]))]
    if node := holdings.instrument:
        solid_m.append(surface_points_m(place(node.meshes, holdings.instrument_rest().pose)))
        kept_clear_m.append(pose_at(node, 0.0).point(surface_points_m(node.meshes)))
    way[:, :3], way[:, 3] = floor.point(way[:, :3]), heading_rad(floor)
    hands = "bow" if holdings.bow else "instrument" if node else "tools" if holdings.tools else "nothing"
    return Site(
        solid_m=np.concatenate(solid_m),
        kept_clear_m=np.concatenate(kept_clear_m),
        way_in=list(map(tuple, way.tolist())),
        side=side,
        is_seated=is_seated,
        settling_s=(SITTING_S if is_seated else SETTING_FEET_S) + _TAKING_UP_S[hands],
        desk=_desk(station),
    )


def _mark(x_m: float, y_m: float, half_m: float = HALF_STANCE_M) -> Array:
    return np.array([x_m, y_m, 0, 0, half_m])


def _way_to_stand(pelvis_m: Array) -> tuple[Array, int]:
    return shuffle(_mark(pelvis_m[0], pelvis_m[1] - _BEHIND_M), _mark(*pelvis_m[:2]))


def _way_to_the_seat(clouds_m: list[Array], pelvis_m: Array) -> tuple[Array, int]:
    """Over a stool from behind, which is the one side with no drums; or along the front of a bench."""
    tops_m = [
        cloud_m[(cloud_m[:, 2] > pelvis_m[2] - 0.2) & (cloud_m[:, 2] < pelvis_m[2])] for cloud_m in clouds_m
    ]
    seats_m = [top_m for top_m in tops_m if (np.hypot(*(top_m - pelvis_m)[:, :2].T) < 0.12).any()]
    seat_m = min(seats_m, key=lambda top_m: float(np.ptp(top_m[:, 1])), default=pelvis_m[None])
    half_m, back_m, front_m = abs(seat_m[:, 0]).max(), seat_m[:, 1].min(), seat_m[:, 1].max()
    if half_m > _WIDEST_STRADDLED_M:
        return shuffle(_mark(half_m + 0.29, front_m + 0.085), _mark(0, front_m + 0.085))
    astride = _mark(0, pelvis_m[1] + 0.09, half_m + 0.14)
    way = [
        _mark(0, back_m - 0.3),
        _mark(0, back_m - 0.22, half_m + 0.09),
        _mark(0, back_m + 0.04, half_m + 0.15),
    ]
    return np.array([*way, astride, astride]), -1


def _desk(station: Station) -> MusicStand | None:
    if station.piano is None:
        return None
    desk = MusicStand(player=station.name, position_m=(0, 0.3, piano_case.TOP_M), size_m=(0.62, 0.05, 0.024))
    placed = put_at(desk, station.piano.heading)
    assert isinstance(placed, MusicStand)
    return placed
