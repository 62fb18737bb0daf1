"""Takes with good checksums, whose parts do not fit together."""

from functools import reduce
from operator import getitem

import numpy as np
import pytest
from fuzzing import STORED

import busk
from busk.api.stored.packing import pack, unpack
from busk.core.pose import Pose
from busk.export.gltf import encode_glb
from busk.export.stage.nodes import Node
from busk.live.take_format import SIGNATURE, TakeFile, framed

HEAD, SPAN, PLAYER = 1, 2, ("performances", 0)


def narrow(array):
    return array[..., :-1]


@pytest.mark.parametrize(
    ("name", "place", "change", "message"),
    [
        ("drummer", (SPAN, *PLAYER, "bone_rotation", "hand_R"), narrow, "bone_rotation has the shape"),
        ("drummer", (SPAN, *PLAYER, "stick_angle_rad"), lambda _: {}, "not for their instrument"),
        ("drummer", (SPAN, *PLAYER, "contacts", 0, "piece"), lambda _: "gong", "not in its scene"),
        ("drummer", (SPAN, *PLAYER, "contacts", 0, "time_s"), lambda _: np.nan, "not finite"),
        ("drummer", (HEAD, "notes", 0, "time_s"), lambda _: np.inf, "not finite"),
        ("drummer", (HEAD, "midi", 0, 0, "notes", 1, 1), lambda _: 2**62, "huge"),
        ("pianist", (SPAN, *PLAYER, "piano", "keys"), narrow, "keys has the shape"),
        ("pianist", (SPAN, *PLAYER, "contacts", 0, "pitch"), lambda _: 109, "not in its scene"),
        ("violinist", (SPAN, *PLAYER, "strings", "lengths"), narrow, "lengths has the shape"),
        ("violinist", (SPAN, *PLAYER, "bone_rotation"), lambda _: {}, "its bones"),
        ("maracas", (HEAD, "handling", "force_n"), narrow, "force_n has the shape"),
    ],
)
def test_it_is_refused_when_it_is_opened(tmp_path, name, place, change, message):
    chunks = [unpack(data) for data in TakeFile(STORED / f"{name}.take")._chunks()]
    owner = reduce(getitem, place[:-1], chunks)
    owner[place[-1]] = change(owner[place[-1]])
    (tmp_path / "a.take").write_bytes(SIGNATURE + b"".join(framed(pack(chunk)) for chunk in chunks))
    with pytest.raises(busk.BuskError, match=f"busk did not write this take .*{message}"):
        busk.play(tmp_path / "a.take")


def test_a_node_with_no_finite_place_is_not_written():
    with pytest.raises(busk.BuskError, match="no finite place"):
        encode_glb([Node("lost", Pose(np.full(3, np.nan)))], 1.0)
