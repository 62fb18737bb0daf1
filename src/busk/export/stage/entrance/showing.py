"""A whole show, laid over the stations' trees."""

from busk.engine.recording import Performance
from busk.export.stage.entrance.acting import Handled
from busk.export.stage.entrance.enacting import enact
from busk.export.stage.entrance.objects import object_nodes, opening, piano_lid_nodes
from busk.export.stage.nodes import Node
from busk.export.stage.piano import case_meshes
from busk.export.stage.player import bare_nodes
from busk.instruments.piano import Piano
from busk.scene.objects import Lid
from busk.scene.show import Show
from busk.scene.station import Station


class Showing:
    """Ask for each station, then for the visitors, and last for the objects that they have all handled."""

    def __init__(self, show: Show) -> None:
        self._show, self._script, self._handled = show, show.script, Handled()
        self._pianos: dict[str, tuple[Station, Node]] = {}

    def station(self, performance: Performance, trees: list[Node]) -> list[Node]:
        if piano := performance.station.piano:
            (body,) = (node for tree in trees for node in tree.children if node.name == f"piece_{piano.name}")
            self._pianos[piano.name] = performance.station, body
        return enact(performance, trees, self._script, self._handled)

    def visitors(self) -> list[tuple[Performance, list[Node]]]:
        """Each with a performance of one still frame."""
        found = []
        for station in (each for each in self._show.visitors if each.name in self._script.acts):
            still = Performance.empty(station)
            found.append((still, enact(still, bare_nodes(still), self._script, self._handled)))
        return found

    def objects(self, roots: list[Node]) -> list[Node]:
        for name, lid in self._script.objects.items():
            if isinstance(lid, Lid) and lid.of in self._pianos and self._script.acts:
                station, body = self._pianos.pop(lid.of)
                placed = station.pieces[lid.of]
                assert isinstance(placed.piece, Piano)
                body.meshes = list(
                    case_meshes(float(station.pose.inverse().point(placed.pose.position_m)[2]), None)
                )
                body.children += piano_lid_nodes(
                    name, placed.piece.lid, *opening(name, self._script, self._handled)
                )
        return object_nodes(self._script, self._handled, roots)
