"""Where objects are in the world."""

import numpy as np
from msgspec.structs import replace

from busk.core.errors import BuskError
from busk.core.gesture import azimuth_rad
from busk.core.pose import Pose, X, Y, Z, compose, turn
from busk.core.units import Array
from busk.instruments.looks import piano_case
from busk.instruments.piano import Piano
from busk.scene.check_objects import stray_names
from busk.scene.objects import PATH_KEY, AnyThing, Lid, Metronome, Scorebook, Shelf, Things, carriers
from busk.scene.scene import Scene
from busk.scene.station import Placed, Station

LEAN_DEG = 22.0  # of a book on a shelf or a stand
BOOKS_APART_M = 0.75  # so that two players can each stand at theirs
_LID_HANDLE_M = 0.66  # along the piano, where its prop is


def anchored(scene: Scene, stations: list[Station]) -> Things:
    """The scene's objects, with those that were placed from a piece or a player now placed in the world."""
    for fault in stray_names(scene):
        raise BuskError(f"{scene.name}: {fault}")
    frames = {station.name: station.pose for station in stations}
    frames |= {name: placed.heading for station in stations for name, placed in station.pieces.items()}
    owners = {name: station for station in stations for name in station.pieces}
    things: Things = {}
    for name, thing in scene.objects.items():
        if isinstance(thing, Lid) and thing.of:
            thing = piano_lid(owners[thing.of].pieces[thing.of], owners[thing.of].name)
        elif thing.on in frames:
            owner = owners[thing.on].name if thing.on in owners else thing.on
            thing = put_at(replace(thing, player=thing.player or owner), frames[thing.on])
        things[name] = thing
    return things


def put_at(thing: AnyThing, upright: Pose) -> AnyThing:
    """Carried from that frame into the world's."""
    turn_deg = (thing.turn_deg + float(np.degrees(heading_rad(upright))) + 180) % 360 - 180
    return replace(
        thing, on="", position_m=tuple(upright.point(thing.position_m).tolist()), turn_deg=turn_deg
    )


def piano_lid(placed: Placed, player: str) -> AnyThing:
    assert isinstance(placed.piece, Piano)
    lid = Lid(
        of=placed.name,
        player=player,
        position_m=(-piano_case.SIDE_M, _LID_HANDLE_M, piano_case.HINGE_M),
        turn_deg=90,
        size_m=(0.3, 2 * piano_case.SIDE_M, 0.02),
        open_deg=float(np.degrees(placed.piece.lid * piano_case.LID_RAD)),
    )
    return put_at(lid, placed.heading)


def unshelved(things: Things) -> list[str]:
    """The books that have been given no place."""
    return [
        name
        for name, thing in things.items()
        if isinstance(thing, Scorebook)
        and not any(thing.position_m)
        and (not thing.on or isinstance(things[thing.on], Shelf))
    ]


def shelved(things: Things, books: list[str], shelf: str) -> Things:
    """Those books side by side on the shelf, from its left."""
    wide_m, deep_m, high_m = things[shelf].size_m
    apart_m = min(BOOKS_APART_M, wide_m / max(len(books), 1))
    places_m = [((n - (len(books) - 1) / 2) * apart_m, -0.25 * deep_m, high_m) for n in range(len(books))]
    return things | {
        name: replace(things[name], on=shelf, position_m=position_m, tilt_deg=LEAN_DEG)
        for name, position_m in zip(books, places_m, strict=True)
    }


def tidied(things: Things) -> Things:
    """With the books that name a shelf set out on it."""
    loose = unshelved(things)
    for shelf in dict.fromkeys(things[name].on for name in loose if things[name].on):
        things = shelved(things, [name for name in loose if things[name].on == shelf], shelf)
    return things


def placed_only(things: Things) -> Things:
    """Without the books that have no place, which only an entrance gives them."""
    loose = set(unshelved(things))
    return {name: thing for name, thing in things.items() if loose.isdisjoint(carriers(things, name))}


def local_pose(thing: AnyThing, time_s: Array | float = 0.0) -> Pose:
    """In its carrier, as it moves by itself."""
    keys = np.reshape(thing.path or (0.0,) * PATH_KEY, (-1, PATH_KEY))
    *offset_m, turn_deg = (np.interp(time_s, keys[:, 0], column) for column in keys.T[1:])
    turned = turn(Z, np.radians(turn_deg + thing.spin_deg_per_s * time_s))
    place = Pose(np.array(thing.position_m), turn(Z, np.radians(thing.turn_deg)))
    return place @ Pose(np.stack(offset_m, axis=-1), compose(turned, turn(X, -np.radians(thing.tilt_deg))))


def world_pose(things: Things, name: str, time_s: Array | float = 0.0) -> Pose:
    pose = Pose()
    for each in carriers(things, name):
        pose = local_pose(things[each], time_s) @ pose
    return pose


def heading_rad(pose: Pose) -> float:
    """Anticlockwise from +y."""
    return float(azimuth_rad(pose.direction(Y)))


def on_the_ledge(things: Things, stand: str, name: str, slot: int) -> Pose:
    """Where a thing is set down: a book with its spine in the middle, and any other at the ledge's end."""
    (wide_m, _, high_m), thing = things[stand].size_m, things[name]
    if isinstance(thing, Scorebook):
        own = Pose(np.array([thing.size_m[0] / 2, -0.012, high_m]), turn(X, -np.radians(LEAN_DEG)))
    else:
        own = Pose(np.array([(-1) ** slot * (wide_m / 2 - 0.06 * (slot // 2)), -0.03, high_m]))
    return world_pose(things, stand) @ own


def grip_m(thing: AnyThing) -> Array:
    """Where a hand takes hold of it: its top, or a lid's front edge."""
    _, deep_m, high_m = thing.size_m
    if isinstance(thing, Lid):
        return np.array([0, -deep_m, high_m / 2])
    return np.array([0, 0, high_m * (0.6 if isinstance(thing, Metronome) else 1)])


def hinge(thing: AnyThing, share: Array | float) -> Pose:
    """Of a lid's leaf or a book's cover, in the thing's frame, from shut at 0 to open at 1."""
    if isinstance(thing, Lid):
        return Pose(np.zeros(3), turn(X, -np.radians(thing.open_deg) * share))
    wide_m, deep_m, _ = thing.size_m
    return Pose(np.array([-wide_m / 2, -deep_m / 4, 0]), turn(Z, -0.985 * np.pi * np.asarray(share)))
