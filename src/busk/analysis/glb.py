"""Where the nodes of one of busk's own GLB files go."""

import numpy as np

from busk.core.errors import BuskError
from busk.core.gltf_file import DAMAGE, GltfFile
from busk.core.nesting import DEEPEST
from busk.core.pose import NO_TURN, Pose, unit
from busk.core.units import Array

_LONGEST_S = 4 * 3600


def is_glb(data: bytes) -> bool:
    return data.startswith(b"glTF")


def read_nodes(data: bytes, name: str, endings: tuple[str, ...], rate_hz: float) -> dict[str, Array]:
    """(n_frames, 3) with z up, for each node whose name has one of these endings."""
    try:
        animation = _Animation(data, rate_hz)
        return {
            label: animation.position_m(index)
            for index, node in enumerate(animation.nodes)
            if (label := node.get("name", "")).endswith(endings)
        }
    except DAMAGE:
        raise BuskError(
            f"{name} is not a take as busk writes one, or is cut short. Write it again with busk play."
        ) from None


class _Animation:
    def __init__(self, data: bytes, rate_hz: float) -> None:
        file = GltfFile(data)
        self._array, self.nodes = file.accessor, file.root["nodes"]
        self._parents = {child: n for n, node in enumerate(self.nodes) for child in node.get("children", ())}
        animation = file.root["animations"][0]
        self._samplers = {
            (channel["target"]["node"], channel["target"]["path"]): animation["samplers"][channel["sampler"]]
            for channel in animation["channels"]
        }
        end_s = max(float(self._array(sampler["input"])[-1, 0]) for sampler in self._samplers.values())
        if not 0 <= end_s <= _LONGEST_S:
            raise ValueError(end_s)
        self._time_s = np.arange(int(end_s * rate_hz + 1e-3) + 1) / rate_hz
        self._poses: dict[int, Pose] = {}

    def position_m(self, node: int) -> Array:
        x, y, z = np.broadcast_to(self._pose(node, 0).position_m, (len(self._time_s), 3)).T
        if not np.isfinite(x + y + z).all():
            raise ValueError(node)
        return np.column_stack([x, -z, y])

    def _pose(self, node: int, depth: int) -> Pose:
        if depth > DEEPEST:
            raise ValueError(depth)
        if node not in self._poses:
            rotation = unit(self._channel(node, "rotation", NO_TURN))
            own = Pose(self._channel(node, "translation", np.zeros(3)), rotation)
            self._poses[node] = (
                self._pose(self._parents[node], depth + 1) @ own if node in self._parents else own
            )
        return self._poses[node]

    def _channel(self, node: int, path: str, usual: Array) -> Array:
        if (sampler := self._samplers.get((node, path))) is None:
            return np.array(self.nodes[node].get(path, usual), float)
        keys_s, values = self._array(sampler["input"])[:, 0], self._array(sampler["output"])
        return np.column_stack([np.interp(self._time_s, keys_s, column) for column in values.T])
