"""From a scene to its stations: where each piece, target and pedal really is."""

from dataclasses import replace

import numpy as np

from busk.body.physique import HEIGHT_M
from busk.body.wardrobe import look_of
from busk.core.gesture import azimuth_rad
from busk.core.pose import Pose, X, Z, aimed, compose, turn
from busk.core.units import Array
from busk.instruments.percussion.bars import Keyboard
from busk.instruments.percussion.shaker import Shaker
from busk.instruments.piano import Piano
from busk.instruments.piece import HitPoint, Pedal
from busk.instruments.strings import Strung
from busk.instruments.timpani import Timpano
from busk.scene.fitting import suited, within_reach
from busk.scene.scene import AnyPlayer, Scene, StringPlayer
from busk.scene.station import Placed, PlacedPedal, Station, Target, Tuner, hips_m, physique_of, setup_of

PEDAL_CONTACT_HEIGHT_M = 0.055  # of the sole under the foot's ball, when the beater or the plates touch
TUNER_ANKLE_M = (0.29, 0.15)  # of a foot on a kettledrum's pedal: out from the player, and over the floor
# The shares of a drum's bearing at which its pedal lies, and in which it points: a leg cannot turn further.
TUNER_BEARING, TUNER_HEADING = 0.75, 0.42
SHAKER_M = np.array([0.0, 0.45, -0.12])  # from the shoulder


def lay_out(scene: Scene) -> list[Station]:
    first = next(iter(scene.players), "")
    return [
        _station(scene, name, [key for key, piece in scene.pieces.items() if (piece.player or first) == name])
        for name in scene.players
    ]


def lay_out_visitors(scene: Scene) -> list[Station]:
    """They have no pieces."""
    return [
        _station(replace(scene, players=scene.players | scene.visitors), name, []) for name in scene.visitors
    ]


def _station(scene: Scene, name: str, piece_names: list[str]) -> Station:
    player = suited(scene.players[name])
    pose = Pose(np.array(player.position_m), turn(Z, np.radians(player.turn_deg)))
    side = -1.0 if setup_of(player) == "left" else 1.0
    pieces = {
        key: _held(key, piece, player, pose)
        if isinstance(piece := scene.pieces[key], Strung) and isinstance(player, StringPlayer)
        else _in_hand(key, piece, player, pose)
        if isinstance(piece, Shaker)
        else _place(scene, key, player, pose, side)
        for key in piece_names
    }
    targets = [
        _target(placed, point_name, point, side)
        for placed in pieces.values()
        for point_name, point in placed.piece.all_hit_points().items()
    ]
    pedals = [
        _pedal(placed, pedal, pose, side) for placed in pieces.values() for pedal in placed.piece.pedals()
    ]
    return Station(
        name=name,
        player=player,
        look=look_of(name, [*scene.players, *scene.visitors], player.look),
        pose=pose,
        pieces=pieces,
        targets={target.name: target for target in targets},
        pedals={pedal.name: pedal for pedal in pedals},
        parts=None
        if scene.casting is None
        else {part: role.octaves or 0 for part, role in scene.casting.items() if name in role.players},
        tuners={
            key: _tuner(placed, pose, player.height_m)
            for key, placed in pieces.items()
            if isinstance(placed.piece, Timpano)
        },
    )


def _held(name: str, piece: Strung, player: StringPlayer, floor: Pose) -> Placed:
    """Where it is while its player has their easy posture."""
    hold, skeleton = piece.hold(), physique_of(player).skeleton
    neck_m = hips_m(player, piece) + skeleton.joint_m("neck")[2] - skeleton.joint_m("pelvis")[2]
    bridge_m = np.add(hold.bridge_m, piece.position_m) + neck_m * Z
    heading = floor @ Pose(bridge_m, turn(Z, np.radians(piece.turn_deg)))
    tilted = compose(turn(X, np.radians(piece.tilt_deg)), aimed(hold.along, hold.facing))
    return Placed(name=name, piece=piece, pose=heading @ Pose(rotation=tilted), heading=heading)


def _in_hand(name: str, piece: Shaker, player: AnyPlayer, floor: Pose) -> Placed:
    """Where the shell is thrown to and fro."""
    shoulder_m = physique_of(player).skeleton.joint_m(f"upperarm_{piece.limb[0]}")
    pose = floor @ Pose(shoulder_m + SHAKER_M + piece.position_m)
    return Placed(name=name, piece=piece, pose=pose, heading=pose)


def _offset_m(scene: Scene, name: str) -> Array:
    """From the player to a piece. A carrier passes on its position and its turn, but not its tilt."""
    offset_m = np.array(scene.pieces[name].position_m)
    while name := scene.pieces[name].on:
        carrier = scene.pieces[name]
        offset_m = Pose(np.array(carrier.position_m), turn(Z, np.radians(carrier.turn_deg))).point(offset_m)
    return offset_m


def _facing(offset_m: Array) -> float:
    return float(azimuth_rad(offset_m))


def _place(scene: Scene, name: str, player: AnyPlayer, seat: Pose, side: float) -> Placed:
    piece, offset_m = scene.pieces[name], _offset_m(scene, name) * [side, 1, 1]
    if not isinstance(piece, Piano):
        offset_m = within_reach(player, piece, offset_m)
    facing_rad = 0.0 if isinstance(piece, Piano | Keyboard) else _facing(offset_m)  # square to the keys
    heading = seat @ Pose(offset_m, turn(Z, facing_rad + side * np.radians(piece.turn_deg)))
    pose = Pose(heading.position_m, compose(heading.rotation, turn(X, np.radians(piece.tilt_deg))))
    return Placed(name=name, piece=piece, pose=pose, heading=heading)


def _target(placed: Placed, name: str, point: HitPoint, side: float) -> Target:
    side = 1.0 if isinstance(placed.piece, Timpano) else side  # its points are named for the hands
    local_m = np.array(placed.piece.tip_at_contact_m(point)) * [side, 1, 1]
    return Target(
        name=f"{placed.name}_{name}",
        piece=placed.name,
        point=name,
        touch=point.touch,
        notes=point.notes,
        local_m=local_m,
        position_m=placed.pose.point(local_m),
    )


def _tuner(placed: Placed, seat: Pose, height_m: float) -> Tuner:
    """A short player sets the pedals nearer."""
    out_m = TUNER_ANKLE_M[0] * min(height_m / HEIGHT_M, 1.0) ** 2
    bearing_rad = _facing(seat.inverse().point(placed.pose.position_m))
    ankle_m = Pose(rotation=turn(Z, TUNER_BEARING * bearing_rad)).point((0.0, out_m, TUNER_ANKLE_M[1]))
    pose = seat @ Pose(ankle_m, turn(Z, TUNER_HEADING * bearing_rad))
    return Tuner(limb="LF" if bearing_rad > 0 else "RF", pose=pose)


def _pedal(placed: Placed, pedal: Pedal, seat: Pose, side: float) -> PlacedPedal:
    offset_m = seat.inverse().point(placed.heading.point([side * pedal.offset_m[0], pedal.offset_m[1], 0]))
    offset_m[2] = PEDAL_CONTACT_HEIGHT_M
    return PlacedPedal(
        name=f"{placed.name}_{pedal.name}",
        piece=placed.name,
        pedal=pedal,
        limb="RF" if pedal.is_main == (side > 0) else "LF",
        pose=seat @ Pose(offset_m, turn(Z, _facing(offset_m))),
    )
