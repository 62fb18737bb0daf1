"""Performances as trees of meshes and tracks: what every visual export starts from.

The simulation moves the trunk, the limbs and the sticks. Fingers round a stick, toes, glances, blinks and the
chest's skin are added here. A vibration is too small and too fast to see, so a model's is magnified, and
slowed or strobed.
"""

from typing import TYPE_CHECKING

from busk.engine.recording import Performance, Recording
from busk.export.stage.exhibit import handling_node
from busk.export.stage.kit import kit_nodes
from busk.export.stage.nodes import Node
from busk.export.stage.own_figure import own_nodes
from busk.export.stage.player import player_nodes
from busk.scene.show import Show

if TYPE_CHECKING:
    from busk.export.stage.entrance.showing import Showing


def stage_of(recording: Recording) -> list[Node]:
    """The roots of all that is seen, for any kind of take."""
    if recording.live:
        from busk.export.stage.live_run import live_nodes

        return live_nodes(recording.live.sights)
    if recording.handling:
        return [handling_node(recording.handling)]
    return build_stage(recording.performances, recording.show)


def build_stage(performances: list[Performance], show: Show | None = None) -> list[Node]:
    """The roots of the scene. With several players, each name starts with its player's."""
    roots: list[Node] = []
    showing = _showing(show) if show else None
    for index, performance in enumerate(performances):
        trees = [_station_node(performance), *kit_nodes(performance, index), *player_nodes(performance)]
        prefix = f"{performance.station.name}_" if len(performances) > 1 else ""
        trees[0].extras["prefix"] = prefix
        roots += _finished(performance, showing.station(performance, trees) if showing else trees, prefix)
    for still, trees in showing.visitors() if showing else ():
        roots += _finished(still, trees, f"{still.station.name}_")
    return roots + (showing.objects(roots) if showing else [])


def _showing(show: Show) -> "Showing":
    from busk.export.stage.entrance.showing import Showing

    return Showing(show)


def _finished(performance: Performance, trees: list[Node], prefix: str) -> list[Node]:
    """The last that is done to one player's trees, when all their motion is in them."""
    if figure := performance.station.physique.own:
        (pelvis,) = (tree for tree in trees if tree.name == "pelvis")
        fingers_play = performance.station.physique.hand_span_m is not None
        trees = [tree for tree in trees if tree.name not in ("pelvis", "figure")]
        trees += own_nodes(pelvis, figure, fingers_play=fingers_play)
    for tree in trees:
        for node in tree.walk():
            node.name = prefix + node.name
    return trees


def _station_node(performance: Performance) -> Node:
    """An empty node under the throne, from which a viewer can aim its cameras."""
    station = performance.station
    extras = {"player": station.name, "mirrored": station.is_mirrored, "standing": station.is_standing}
    if station.strung:
        extras["strung"] = station.strung.name
    return Node("station", station.pose, extras=extras)
