"""The faults of a scene that no single value shows."""

import math
import re
from itertools import combinations, pairwise

from busk.core.errors import BuskError, suggest
from busk.core.nesting import DEEPEST
from busk.core.text import printable
from busk.instruments.percussion import Keyboard, Shaker
from busk.instruments.piano import Piano
from busk.instruments.piece import HitPoint, Piece
from busk.instruments.strings import Strung
from busk.instruments.timpani import Timpano
from busk.scene.check_objects import object_faults
from busk.scene.check_percussion import percussion_faults
from busk.scene.check_physique import physique_faults
from busk.scene.fitting import own_figure
from busk.scene.mapping import Mapper
from busk.scene.scene import AnyPlayer, Pianist, Scene, Timpanist

_MOST_PIECES, MOST_PLAYERS, _MOST_HIT_POINTS = 200, 16, 32  # each piece is thousands of modes to simulate
_LEAST_APART_M = 0.5  # between two thrones: a body's width
# Animation tools rename nodes that have dots, spaces or slashes, and a dot would split a `--set` name.
_NAME = re.compile(r"[^\W_][\w-]{0,39}")
_RESERVED = re.compile(r"listener|avatar|(tip|target)(_.*)?")


class _FaultError(Exception):
    """The key, its value and the cure."""


def check_scene(scene: Scene, place: str) -> None:
    try:
        if scene.handheld:
            _check_alone(scene)
        elif scene.players or scene.casting is None:
            _check_size(scene)
        _check_names(scene)
        _check_listener(scene.listener.path)
        for name, piece in scene.pieces.items():
            _check_owners(scene, name)
            _check_technique(scene, name)
            for fault in percussion_faults(scene, name):
                raise _FaultError(fault)
            for point_name, point in piece.hit_points.items():
                _check_hit_point(piece, point_name, point, f"{name}.hit_points.{point_name}")
        for fault in object_faults(scene):
            raise _FaultError(fault)
        for name, player in (scene.players | scene.visitors).items():
            for fault in physique_faults(player):
                raise _FaultError(f"{name}.{fault}")
            _check_figure(name, player)
        _check_targets(scene)
        _check_seats(scene)
        for name, player in scene.players.items():
            if isinstance(player, Timpanist):
                Mapper(player.mapping, f"{place}: {name}.mapping", player.excitation == "adsr")
        for name in scene.pieces:
            _check_place(scene, name)
    except _FaultError as fault:
        raise BuskError(f"{place}: {fault}") from None


def _check_alone(scene: Scene) -> None:
    first, *others = map(printable, (*scene.handheld, *scene.pieces, *scene.players, *scene.objects))
    if others:
        raise _FaultError(
            f"{first} follows a hand's path, and cannot share a scene with {others[0]}. "
            "Give each a scene of its own."
        )


def _check_size(scene: Scene) -> None:
    if not scene.players or not any(
        piece.face() or isinstance(piece, Piano | Strung | Keyboard | Shaker)
        for piece in scene.pieces.values()
    ):
        raise _FaultError(
            'there is nothing to play. Add a table such as [pieces.snare], with kind = "snare".'
        )
    most_points = max(len(piece.hit_points) for piece in scene.pieces.values())
    for what, count, most in (
        ("pieces", len(scene.pieces), _MOST_PIECES),
        ("players", len(scene.players) + len(scene.visitors), MOST_PLAYERS),
        ("hit points on one piece", most_points, _MOST_HIT_POINTS),
    ):
        if count > most:
            raise _FaultError(f"there are {count} {what}, and the limit is {most}. Remove some.")


def _check_names(scene: Scene) -> None:
    points = [name for piece in scene.pieces.values() for name in piece.hit_points]
    names = *scene.players, *scene.visitors, *scene.pieces, *scene.handheld, *scene.objects
    for name in (*names, *points):
        if not _NAME.fullmatch(name):
            raise _FaultError(
                f'"{printable(name, most=50)}" will not do as a name. Use up to 40 letters, digits, _ and -.'
            )
    for name in names:
        if _RESERVED.fullmatch(name):
            raise _FaultError(
                f'the name "{name}" is kept for the listener, the avatar, tips and targets. Rename it.'
            )
        if name in scene.players | scene.visitors and name in scene.pieces:
            raise _FaultError(f'"{name}" is both a player and a piece. Rename one.')


def _check_listener(path: tuple[float, ...]) -> None:
    if len(path) % 5 or any(later <= earlier for earlier, later in pairwise(path[::5])):
        raise _FaultError(
            f"listener.path has {len(path)} numbers, starting {list(path[:6])}. Give five for each key, "
            "with rising times: time_s, x, y, z, turn_deg."
        )


def _check_figure(name: str, player: AnyPlayer) -> None:
    if (figure := own_figure(player)) and hasattr(player, "hand_span_m") and not figure.has_fingers:
        what = "the piano" if isinstance(player, Pianist) else "a stringed instrument"
        raise BuskError(
            f"{player.figure} lacks the three joints of each finger, so as {name} it cannot play {what}. "
            "It can drum: play it --on kit, or give it to a band's drummer with --set drummer.figure=FILE."
        )


def _check_owners(scene: Scene, name: str) -> None:
    player = scene.pieces[name].player
    if player and player not in scene.players:
        raise _FaultError(
            f'{name}.player is "{printable(player)}", who is not here. {suggest(player, scene.players)}'
        )
    chain = [name]
    while carrier := scene.pieces[chain[-1]].on:
        if carrier not in scene.pieces:
            raise _FaultError(
                f'{chain[-1]}.on is "{printable(carrier)}", which is not here. '
                + suggest(carrier, scene.pieces)
            )
        if carrier in chain:
            circle = " on ".join([*chain[chain.index(carrier) :], carrier])
            raise _FaultError(
                f'{chain[-1]}.on is "{carrier}", which makes a circle: {circle}. Stand one on the floor.'
            )
        if len(chain) > DEEPEST:
            raise _FaultError(f"{name} is on a chain of over {DEEPEST} carriers. Mount it nearer the floor.")
        chain.append(carrier)


def _owner(scene: Scene, name: str) -> str:
    return scene.pieces[name].player or next(iter(scene.players))


def _check_technique(scene: Scene, name: str) -> None:
    piece, player = scene.pieces[name], _owner(scene, name)
    whole = [  # instruments that take both of a player's hands
        key
        for key, each in scene.pieces.items()
        if isinstance(each, Piano | Strung | Keyboard) and _owner(scene, key) == player
    ]
    if whole and name != whole[0]:
        raise _FaultError(
            f"{name} belongs to {player}, whose hands are on {whole[0]}. Add a table such as "
            f'[players.second], with a position_m, and give {name} player = "second".'
        )
    if isinstance(piece, Piano) and (piece.tilt_deg or piece.hit_points):
        raise _FaultError(
            f"{name} is a piano, which stands level and is played on its keys. "
            f"Remove its {'tilt_deg' if piece.tilt_deg else 'hit_points'}."
        )
    if isinstance(piece, Strung) and piece.on:
        raise _FaultError(f"{name} is held by {player}, and not carried by {piece.on}. Remove its on.")
    if isinstance(scene.players[player], Timpanist) and piece.face() and not isinstance(piece, Timpano):
        raise _FaultError(
            f"{name} belongs to {player}, who plays timpani with mallets. Add a table such as "
            f'[players.drummer], with a position_m, and give {name} player = "drummer".'
        )


def _check_seats(scene: Scene) -> None:
    for (first, one), (second, other) in combinations(scene.players.items(), 2):
        if math.dist(one.position_m, other.position_m) < _LEAST_APART_M:
            x_m, y_m, z_m = one.position_m
            raise _FaultError(
                f"{first} and {second} sit on the same spot. Put them at least {_LEAST_APART_M:g} m apart: "
                f"under [players.{second}], write position_m = [{x_m + 2.5:g}, {y_m:g}, {z_m:g}]. "
                "Their pieces move with them."
            )


def _check_place(scene: Scene, name: str) -> None:
    piece = scene.pieces[name]
    while piece.on and not any(piece.position_m):
        piece = scene.pieces[piece.on]
    if (scene.pieces[name].face() or isinstance(scene.pieces[name], Keyboard)) and not any(piece.position_m):
        raise _FaultError(
            f"{name} has no position, and would lie on the floor under its player. Under [pieces.{name}], "
            "write one such as position_m = [0, 0.55, 0.7]: metres to their right, ahead and up."
        )


def _check_hit_point(piece: Piece, name: str, point: HitPoint, key: str) -> None:
    if isinstance(piece, Shaker) and name == "beads":  # only its notes count
        return
    if piece.face() is None:
        raise _FaultError(f"{key} is on hardware, which has no surface to hit. Put it on a drum or a cymbal.")
    if (radii := math.hypot(*point.at)) > 1:
        raise _FaultError(
            f"{key}.at is {list(point.at)}, {radii:.2f} radii out and off the piece. Bring it within 1."
        )
    if point.touch == "cross" and not radii:
        raise _FaultError(
            f"{key}.at is {list(point.at)}. A cross-stick needs a direction: move it towards the hoop."
        )
    was_pedal = piece.usual_hit_points().get(name, HitPoint()).touch == "pedal"
    if (point.touch == "pedal") != was_pedal:
        raise _FaultError(
            f'{key}.touch is "{point.touch}", but a pedal strikes its own point and no other. Remove the key.'
        )


def _check_targets(scene: Scene) -> None:
    """A target's name, and a MIDI note that a hit point claims, must each lead to one place."""
    owners: dict[str, str] = {}
    claims: dict[tuple[str, int], str] = {}
    for name, piece in scene.pieces.items():
        points = piece.all_hit_points()
        for part in (*points, *(pedal.name for pedal in piece.pedals())):
            if (owner := owners.setdefault(f"{name}_{part}", name)) != name:
                raise _FaultError(
                    f'{owner} and {name} would both have a "{name}_{part}". Rename a piece or its hit point.'
                )
        for part, pitch in ((part, pitch) for part, point in points.items() for pitch in point.notes):
            target = f"{name}_{part}"
            if (first := claims.setdefault((_owner(scene, name), pitch), target)) != target:
                others = [each for each in points[part].notes if each != pitch]
                raise _FaultError(
                    f"{first} and {target} both have {pitch} in their notes. Remove it from one, "
                    f"as by giving {name} the line: hit_points.{part}.notes = {others}"
                )
