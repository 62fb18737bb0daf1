"""Haply's Inverse service, on a loopback port of its own."""

import json
import threading
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve


class InverseService:
    def __init__(self, key="vector", port=0, ids=("04C1",)):
        self.key, self.ids, self.forces, self.clients = key, ids, [], []
        self.position, self.orientation = {"x": 0.0, "y": -0.14, "z": 0.2}, {"x": 0, "y": 0, "z": 0, "w": 1}
        self.buttons, self.is_mute = {"a": False, "b": False, "c": False}, False
        self._server = serve(self._talk, "127.0.0.1", port, compression=None)
        self.port = self._server.socket.getsockname()[1]
        self.url = f"ws://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()
        for client in self.clients:
            client.close_socket()

    def _state(self, **more):
        state = {"cursor_position": self.position, "cursor_velocity": dict.fromkeys("xyz", 0.0)}
        grip = {
            "device_id": "61548",
            "state": {"orientation": self.orientation, "buttons": self.buttons, "hall": 16},
        }
        units = [{"device_id": each, "state": state, "status": {"ready": True}, **more} for each in self.ids]
        return json.dumps({"inverse3": units, "verse_grip": [], "wireless_verse_grip": [grip]})

    def _talk(self, client):
        self.clients.append(client)
        with suppress(ConnectionClosed):
            client.send(self._state(config={"handedness": "right"}))
            for message in client:
                assert isinstance(message, str)
                (unit,) = json.loads(message)["inverse3"]
                assert unit["device_id"] in self.ids
                self.forces.append(
                    tuple(unit["commands"]["set_cursor_force"][self.key][axis] for axis in "xyz")
                )
                if not self.is_mute:
                    client.send(self._state())
