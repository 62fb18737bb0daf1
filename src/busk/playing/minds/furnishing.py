"""A stage made ready for an entrance: with a door, a shelf, books, stands and lids wherever it has none."""

from dataclasses import dataclass, field
from itertools import count, product

import numpy as np
from msgspec.structs import replace

from busk.body.walking.footsteps import HALF_STANCE_M
from busk.core.errors import BuskError
from busk.core.mesh import place
from busk.core.pose import Pose, Z, turn
from busk.core.sampling import surface_points_m
from busk.core.units import Array
from busk.instruments.piano import Piano
from busk.playing.minds.floor import BODY_M, Floor
from busk.playing.minds.mind import Mind
from busk.scene import placing
from busk.scene.object_looks import hinged_meshes, still_meshes
from busk.scene.objects import AnyThing, Door, Lid, MusicStand, Platform, Scorebook, Shelf, Things, carriers
from busk.scene.placing import BOOKS_APART_M, heading_rad, put_at, world_pose
from busk.scene.scene import Scene
from busk.scene.scenery import scenery, wants_scenery
from busk.scene.show import Mark, Site
from busk.scene.station import Station

WIDEST_M = 60.0
_AISLE_M, _WINGS_M, _QUEUE_M = 2.3, 1.45, 0.85  # before the door; behind it; between two who wait there
_LEAST_APART_M = 0.26  # between books on the scene's own shelf
_STAND_RAD = -0.65  # to their right, where it hides neither hand from the audience
_BOOK_COLOURS = "#27508c", "#8c2f27", "#2f6b45", "#a9782a", "#5b3a7a"


@dataclass
class Furnished:
    things: Things
    stations: dict[str, Station]
    sites: dict[str, Site]
    taken: set[str]  # names
    floor: Floor = field(init=False)
    reachable: Array = field(init=False)
    door: Pose = field(init=False)
    wings: dict[str, Mark] = field(default_factory=dict)  # where each player waits
    stands: dict[str, str] = field(default_factory=dict)  # by station

    def add(self, name: str, thing: AnyThing) -> str:
        names = (f"{name[-36:]}_{n}" if n > 1 else name for n in count(1))
        name = next(each for each in names if each not in self.taken and each not in self.things)
        self.things[name] = thing
        return name

    def spot(self, point_m: Array, facing_rad: float, away_m: float = 0.5) -> Mark | None:
        """Where to stand to reach a point: facing that way, or as nearly as there is room for."""
        turns_rad, extras_m = np.radians(np.arange(-180, 180, 15)), (0, 0.08, 0.16, 0.26)
        for turn_rad, extra_m in sorted(product(turns_rad, extras_m), key=lambda w: abs(w[0]) + 4 * w[1]):
            angle_rad = facing_rad + turn_rad
            at_m = point_m[:2] + (away_m + extra_m) * np.array([np.sin(angle_rad), -np.cos(angle_rad)])
            if self.floor.room_at(at_m)[0] >= BODY_M and self.floor.nearest(at_m, self.reachable) is not None:
                return self.mark(at_m, angle_rad)
        return None

    def mark(self, at_m: Array, angle_rad: float) -> Mark:
        z_m = float(self.floor.height_m(at_m[None, :2])[0])
        return float(at_m[0]), float(at_m[1]), z_m, float(angle_rad), HALF_STANCE_M

    @property
    def inside_m(self) -> Array:
        return self.door.point((0, -0.9, 0))[:2]


def furnish(stage: Furnished, minds: list[Mind], others_books: set[str], scene: Scene) -> None:
    """`minds` are those who will come."""
    solid_m = np.concatenate([site.solid_m for site in stage.sites.values()])
    loose = placing.unshelved(stage.things)
    occupied_m = np.concatenate(
        [solid_m, *(_points_m(stage.things, n) for n in stage.things if n not in loose)]
    )
    has_door = any(isinstance(thing, Door) for thing in stage.things.values())
    _add_door(stage, solid_m, occupied_m)
    across_m = {
        name: -stage.door.inverse().point(each.pose.position_m)[0] for name, each in stage.stations.items()
    }
    order = sorted(minds, key=lambda mind: -across_m.get(mind.name, 0.0))  # so that few ways cross
    _add_books(stage, order, others_books)
    _add_lids(stage)
    xs_m = _QUEUE_M * (np.arange(len(order)) - (len(order) - 1) / 2)
    wings_m = stage.door.point([(x_m, _WINGS_M, 0) for x_m in (0, *xs_m)])[1:]
    every_m = np.concatenate([solid_m, wings_m, *(_points_m(stage.things, name) for name in stage.things)])
    low_m, high_m = every_m[:, :2].min(axis=0) - 1.3, every_m[:, :2].max(axis=0) + 1.3
    if (size_m := (high_m - low_m).max()) > WIDEST_M:
        raise BuskError(
            f"{scene.name} is {size_m:.0f} m across, and an entrance takes {WIDEST_M:g}. Bring it closer."
        )
    if wants_scenery(scene, stage.things):
        for name, thing in scenery(low_m + 0.3, high_m - 0.3, None if has_door else stage.door.position_m):
            stage.add(name, thing)
    stage.floor = Floor(low_m, high_m, stage.things)
    # Those in the wings come through the door, even where there is no wall beside it.
    wall_m = [
        (side * x_m, 0, 1) for side in (-1, 1) for x_m in np.arange(0.65, np.ptp([0, *xs_m]) / 2 + 1.2, 0.05)
    ]
    stage.floor.block(
        np.concatenate(
            [solid_m, stage.door.point(wall_m), *(_points_m(stage.things, n) for n in stage.things)]
        )
    )
    stage.reachable = stage.floor.reachable(stage.inside_m)
    facing_rad = heading_rad(stage.door) + np.pi
    stage.wings = {mind.name: stage.mark(at_m, facing_rad) for mind, at_m in zip(order, wings_m, strict=True)}
    for name in stage.stations:
        _add_stand(stage, name)


def _points_m(things: Things, name: str) -> Array:
    """Of one that moves, everywhere that it goes."""
    thing, chain = things[name], [things[each] for each in carriers(things, name)]
    if isinstance(thing, Platform):
        return np.empty((0, 3))
    keys_s = np.unique([0, *(time_s for each in chain for time_s in each.path[::5])])
    time_s = np.interp(
        np.linspace(0, len(keys_s) - 1, min(24 * len(keys_s) - 23, 120)), range(len(keys_s)), keys_s
    )
    for spin in (each.spin_deg_per_s for each in chain if each.spin_deg_per_s):
        time_s = np.append(time_s, np.linspace(0, 360 / abs(spin), 24))
    meshes = still_meshes(thing) + (hinged_meshes(thing) if isinstance(thing, Lid) else [])
    own_m = surface_points_m(meshes)
    return world_pose(things, name, time_s[:, None]).point(own_m).reshape(-1, 3)


def _add_lids(stage: Furnished) -> None:
    lids = {thing.of for thing in stage.things.values() if isinstance(thing, Lid)}
    for name, station in stage.stations.items():
        for key, placed in station.pieces.items():
            if isinstance(placed.piece, Piano) and placed.piece.lid and key not in lids:
                stage.add(f"{key}_lid", placing.piano_lid(placed, name))


def _add_door(stage: Furnished, solid_m: Array, occupied_m: Array) -> None:
    doors = [name for name, thing in stage.things.items() if isinstance(thing, Door)]
    if not doors:
        at_m = (
            float(solid_m[:, 0].min() + solid_m[:, 0].max()) / 2,
            float(occupied_m[:, 1].min()) - _AISLE_M,
            0.0,
        )
        doors = [stage.add("door", Door(position_m=at_m, turn_deg=180))]
    stage.door = world_pose(stage.things, doors[0])


def _add_books(stage: Furnished, minds: list[Mind], others_books: set[str]) -> None:
    """One who names their book is given no other."""
    named = {mind.player.book for mind in minds} | others_books
    free = {n: each for n, each in stage.things.items() if isinstance(each, Scorebook) and n not in named}
    readers = [mind.name for mind in minds if not (mind.is_by_heart or mind.player.book)]
    readers = [name for name in readers if name not in {each.player for each in free.values()}]
    for n, name in enumerate(readers[sum(not each.player for each in free.values()) :]):
        stage.add(f"{name}_book", Scorebook(player=name, color=_BOOK_COLOURS[n % len(_BOOK_COLOURS)]))
    books = [name for name in placing.unshelved(stage.things) if not stage.things[name].on]
    for name, thing in list(stage.things.items()):
        if isinstance(thing, Shelf) and not any(each.on == name for each in stage.things.values()):
            room = int(thing.size_m[0] / _LEAST_APART_M)
            stage.things |= {book: replace(stage.things[book], on=name) for book in books[:room]}
            books = books[room:]
    for side, own in (-1, books[: len(books) // 2]), (1, books[len(books) // 2 :]):
        if own:
            wide_m = BOOKS_APART_M * len(own)
            shelf = Shelf(
                position_m=(side * (1.0 + wide_m / 2), -0.3, 0), size_m=(wide_m, *Shelf().size_m[1:])
            )
            name = stage.add("shelf", put_at(shelf, stage.door))
            stage.things |= {book: replace(stage.things[book], on=name) for book in own}
    stage.things = placing.tidied(stage.things)


def _add_stand(stage: Furnished, name: str) -> None:
    station, site = stage.stations[name], stage.sites[name]
    for key, thing in stage.things.items():
        away_m = np.linalg.norm(world_pose(stage.things, key).position_m[:2] - station.pose.position_m[:2])
        is_theirs = thing.player == name or (not thing.player and away_m < 1.8)
        if isinstance(thing, MusicStand) and is_theirs and key not in stage.stands.values():
            stage.stands[name] = key
            return
    if site.desk:
        stage.stands[name] = stage.add(f"{name}_stand", site.desk)
        return
    kept_clear_m = np.concatenate([each.kept_clear_m for each in stage.sites.values()])[:, :2]
    ways = product(np.radians(np.arange(-135, 136, 10)), np.arange(1.0, 2.4, 0.15))
    for bearing_rad, away_m in sorted(ways, key=lambda way: abs(way[0] - _STAND_RAD) + 1.6 * way[1]):
        pose = station.pose @ Pose(rotation=turn(Z, bearing_rad)) @ Pose(np.array([0, away_m, 0]))
        at_m = pose.position_m[:2]
        if stage.floor.room_at(at_m)[0] > 0.3 and np.hypot(*(kept_clear_m - at_m).T).min() > 0.4:
            stand = MusicStand(
                player=name, size_m=(*MusicStand().size_m[:2], 0.84 if site.is_seated else 0.95)
            )
            if _try_stand(stage, name, put_at(stand, pose), pose):
                return


def _try_stand(stage: Furnished, name: str, stand: AnyThing, pose: Pose) -> bool:
    """It must be within reach from about its front, and must shut nobody out."""
    before, floor = (stage.floor.room_m, stage.reachable), stage.floor

    def n_open() -> int:
        return sum(
            floor.nearest(site.threshold[:2], stage.reachable) is not None for site in stage.sites.values()
        )

    was_open = n_open()
    floor.block(surface_points_m(place(still_meshes(stand), pose)))
    stage.reachable = floor.reachable(stage.inside_m)
    spot = stage.spot(pose.position_m, heading_rad(pose), 0.4)
    if spot and abs(spot[3] - heading_rad(pose)) < 1.1 and n_open() == was_open:
        stage.stands[name] = stage.add(f"{name}_stand", stand)
        return True
    floor.room_m, stage.reachable = before
    return False
