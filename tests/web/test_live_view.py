"""The live view's server, from a plain client."""

import json
import socket
import struct
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest
from pytest import approx
from stand_ins import until
from viewing import served
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from busk import BuskError
from busk.engine.live.edits import PutSolid
from busk.export.stage.solids import solid_meshes
from busk.live.session import Session
from busk.rigid.solids import Box, HeightMap, Part, Sheet, Solid, Sphere, TriangleMesh
from busk.web.live_view import serve
from busk.web.local import listen
from busk.web.packets import Switch, pack
from busk.web.puppets import Puppet
from busk.web.solids_news import SolidsNews
from busk.web.watcher import Watcher

FACET = TriangleMesh(
    vertices_m=np.eye(3, dtype="<f4").tobytes(), triangles=np.arange(3, dtype="<i4").tobytes()
)


def unpack(packet):
    (length,) = struct.unpack_from("<I", packet)

    def revive(value):
        kind, first, size = value.get("$", [None] * 3)
        return np.frombuffer(packet, f"<{kind}", size, 4 + length + first) if kind else value

    return json.loads(packet[4 : 4 + length], object_hook=revive)


def line_to(server, **options):
    return connect(f"ws{server.url[4:]}live", proxy=None, max_size=None, **options)


def next_news(line):
    line.send('{"type": "next"}')
    return unpack(line.recv(60))


def test_only_our_own_name_and_pages_are_served():
    with served() as (_, server):
        address = urlsplit(server.url)

        def status(path="/", **headers):
            with closing(HTTPConnection(address.hostname, address.port)) as connection:
                connection.request("GET", path, headers=headers)
                return connection.getresponse().status

        assert address.hostname == "127.0.0.1"
        assert [status(), status("/live.js"), status(Host=f"localhost:{address.port}")] == [200] * 3
        assert [status(Host="other.test"), status(Origin="http://other.test"), status(Host="[")] == [403] * 3
        assert status("/figure.npz") == 404
        with pytest.raises(InvalidStatus, match="403"):
            line_to(server, origin="http://other.test")


def test_a_port_in_use_is_said_so_unless_any_would_do():
    with socket.create_server(("127.0.0.1", 0)) as taken, closing(Session()) as session:
        port = taken.getsockname()[1]
        with pytest.raises(BuskError, match=f"{port}, is in use"):
            serve(session, port=port)
        with listen("127.0.0.1", None, port) as other:
            assert other.getsockname()[1] != port


def test_a_page_is_told_only_what_has_changed_and_moves_the_hand():
    with served() as (session, server):
        session.submit("/world/sphere/create", "ball", 0.1, 0.2, 0.3)
        session.simulate(0.02)
        with line_to(server, origin=server.url[:-1]) as line:
            news = next_news(line)
            assert news["put"][0]["name"] == "ball" and news["look"]["position_m"] == [0, -1, 0]
            assert news["moved"]["poses"] == approx([0.1, 0.2, 0.3, 0, 0, 0, 1])
            for nonsense in (
                "{",
                b"\xff",
                "[]",
                '{"type": "point", "position_m": [1e999, 0, 0], "buttons": 0}',
            ):
                line.send(nonsense)
            line.send('{"type": "set", "name": "ball", "parameter": "destroy", "value": 1}')
            assert next_news(line) == {} and not session.inbox.waiting
            line.send('{"type": "point", "position_m": [0.5, 0, 0], "buttons": 0}')
            line.send('{"type": "listen", "is_on": true}')
            assert len(unpack(line.recv(60))["sound"]) == 2 * 48 * session.stage.loop.tick
            line.send('{"type": "listen", "is_on": false}')
            next_news(line)
            session.simulate(0.01)
            assert next_news(line)["cursor"]["position_m"] == approx([0.5, 0, 0])
        until(lambda: not session.stage.loop.bus.hand["is_present"][0], lambda: session.simulate(0.002))


def test_a_burst_is_spread_over_frames_and_a_shared_mesh_is_sent_once():
    class Solids:
        motions, dents_m = Session().stage.solids.motions, dict

    picture = HeightMap(n_columns=2, heights=bytes(4))
    solid, solids = Solid(parts=(Part(shape=FACET),), mass_kg=1, texture=picture), Solids()
    solids.put, news = {n: PutSolid(slot=n, name=str(n), solid=solid) for n in range(600)}, SolidsNews(solids)
    frames = [unpack(pack(news.gather())) for _ in range(3)]
    assert [(len(frame["put"]), len(frame["assets"])) for frame in frames] == [(250, 2), (250, 0), (100, 0)]
    assert news.gather() == {}
    solids.put = {}
    last = news.gather()
    assert (len(last["gone"]), len(last["unused"])) == (600, 2)


def test_a_compound_is_drawn_part_by_part():
    shapes = Sphere(radius_m=0.1), Box(size_m=(0.2, 0.2, 0.2)), Sheet(size_m=(0.2, 0.2)), FACET
    parts = tuple(Part(shape=shape, position_m=(n, 0, 0), color=(1, 0, 0)) for n, shape in enumerate(shapes))
    meshes = solid_meshes(Solid(parts=parts, mass_kg=1))
    assert [mesh.positions_m[:, 0].max() for mesh in meshes] == approx([0.1, 1.1, 2.1, 4])
    assert meshes[0].material.color == "#ff0000"
    assert solid_meshes(Solid(parts=parts, mass_kg=1, is_visible=False)) == []


def test_a_browsers_gamepad_rumbles_only_when_asked():
    with closing(Session()) as session:
        watcher, rumbles = Watcher(session, streams_sound=False), [None]

        def push(force_n):
            session.submit("/world/cursor/force", 0, 0, force_n)
            session.simulate(0.02)
            rumbles.append(watcher.gather({}).get("rumble"))

        push(0), push(1)
        watcher.obey(Switch(is_on=True))
        push(1)
        assert not any(rumbles)
        until(lambda: rumbles[-1], lambda: (push(0.1), push(0.1)))
        assert 0 < rumbles[-1][0] < 0.03


@pytest.mark.parametrize(
    ("scene", "control"), [("kit", "hihat/pedal"), ("timpani", "timpano1/pedal"), ("piano", "sustain")]
)
def test_a_pedal_drives_its_own_nodes(scene, control):
    with served(scene) as (session, _):
        puppet = Puppet(session.stage.instruments.placed[scene])
        before = puppet.frame()[1]
        session.submit(f"/world/{scene}/{control}", 1.0)
        session.simulate(0.3)
        driven = np.flatnonzero(abs(puppet.frame()[1] - before) > 0.5)
    glb = puppet.drawing["glb"].tobytes()
    nodes = json.loads(glb[20 : 20 + struct.unpack_from("<I", glb, 12)[0]])["nodes"]
    names = [node["name"] for node in nodes if node.get("extras", {}).get("driven", -1) in driven]
    assert names and all(control.split("/")[0] in name or "damper" in name for name in names)
