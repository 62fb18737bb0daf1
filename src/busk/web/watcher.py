"""One open page: what it has been told, and what it asks of the session."""

import math
import time

import numpy as np

from busk.core.text import printable
from busk.core.units import Array
from busk.export.stage.solids import hex_color
from busk.live.devices.device import ZERO
from busk.live.devices.gamepad import FULL_FLUTTER_N, RATINGS
from busk.live.devices.safety import Guard
from busk.live.instruments.instrument import Instrument
from busk.live.session import Session
from busk.web import packets
from busk.web.puppets import Puppet
from busk.web.solids_news import Json, SolidsNews

PARAMETERS_S = 0.4
RUMBLE_TICKS = 16

Row = tuple[str, float, float, float]  # a parameter's name, value, least and most


class Watcher:
    """It takes no lock, so that the session never waits for it. A frame may thus mix two steps."""

    def __init__(self, session: Session, *, streams_sound: bool) -> None:
        self._session, self._stage, self._streams_sound = session, session.stage, streams_sound
        self._solids, self._guard = SolidsNews(session.stage.solids), Guard(RATINGS)
        self._told: Json = {}
        self._puppets: dict[str, Puppet] = {}
        self._frames: dict[str, list[Array]] = {}
        self._parameters: dict[str, list[Row]] = {}
        self._parameters_s, self._n_frames, self._has_hand = -math.inf, 0, False

    def gather(self, puppets: dict[str, Puppet]) -> Json:
        """All that has changed since the last time."""
        stage, now_s = self._stage, time.monotonic()
        state = {
            "version": packets.VERSION,
            "names": list(puppets),
            "look": {name: getattr(stage.channels.look, name) for name in ("position_m", "at_m", "up")},
            "cursor": self._cursor(),
            "status": self._status(),
        }
        if now_s > self._parameters_s + PARAMETERS_S or puppets != self._puppets:
            self._parameters = {name: _parameters(each.instrument) for name, each in puppets.items()}
            state["parameters"], self._parameters_s = list(self._parameters.items()), now_s
        news = {key: value for key, value in state.items() if value != self._told.get(key)}
        self._told |= news
        return news | self._solids.gather() | self._instruments(puppets) | self._rumble(now_s)

    def obey(self, command: packets.Command) -> None:
        submit, stage = self._session.submit, self._stage
        match command:
            case packets.Point(position_m=position_m, buttons=buttons):
                self._has_hand = True
                submit("/world/device/pointer", *position_m, buttons)
            case packets.Leave() if self._has_hand:
                self._has_hand = False
                submit("/world/device/leave")
            case packets.Seize(slot=slot):
                put = stage.solids.put.get(slot)
                submit(f"/world/{put.name}/hold" if put else "/world/drop")
            case packets.TakeUp(name=name):
                submit(f"/world/{name}/hold" if name in stage.instruments.placed else "/world/drop")
            case packets.Turn(name=name, parameter=parameter, value=value) if self._knows(name, parameter):
                submit(f"/world/{name}/{parameter.replace('.', '/')}", value)
            case packets.Switch(is_on=is_on):
                submit("/world/device/enable", int(is_on))

    def _knows(self, name: str, parameter: str) -> bool:
        """A page may send only to the addresses that it was given."""
        return any(row[0] == parameter for row in self._parameters.get(name, ()))

    def _cursor(self) -> Json:
        solids, cursor = self._stage.solids, self._stage.solids.cursor
        is_present = self._stage.loop.bus.hand["is_present"][0]
        is_shown = cursor.is_visible and is_present and not self._stage.instruments.held
        return {
            "position_m": solids.proxy_m().round(5).tolist() if is_shown else None,
            "radius_m": cursor.radius_m,
            "color": hex_color(cursor.color),
        }

    def _status(self) -> Json:
        rig, instruments = self._session.rig, self._stage.instruments
        failed = [name for name, instrument in instruments.placed.items() if instrument.has_failed]
        troubles = [f"{rig.name}: {rig.trouble}"] * bool(rig.trouble)
        troubles += [f"{name} has blown up, and is silent until it is placed again." for name in failed]
        return {
            "device": rig.name,
            "takes_pointer": not rig.is_hardware,
            "has_force": rig.has_force,
            "is_force_waiting": rig.is_hardware and rig.force_state.name == "WAITING",
            "trouble": printable(" ".join(troubles), most=300),
            "held": instruments.held,
            "grabbed": self._stage.solids.grab.slot,
            "streams_sound": self._streams_sound,
        }

    def _instruments(self, puppets: dict[str, Puppet]) -> Json:
        drawn = [
            (name, each.drawing) for name, each in puppets.items() if each is not self._puppets.get(name)
        ]
        was = {
            name: frame for name, frame in self._frames.items() if puppets.get(name) is self._puppets[name]
        }
        frames = {name: frame for name, each in puppets.items() if (frame := each.frame())}
        posed = [
            (name, frame)
            for name, frame in frames.items()
            if name not in was
            or any((abs(a - b) > 1e-6).any() for a, b in zip(frame, was[name], strict=True))
        ]
        self._puppets, self._frames = dict(puppets), was | dict(posed)
        return {key: items for key, items in (("drawn", drawn), ("posed", posed)) if items}

    def _rumble(self, now_s: float) -> Json:
        """For a gamepad that the browser has: the steady force and the tremor about it, from 0 to 1."""
        loop, rig = self._stage.loop, self._session.rig
        is_wanted, tick, demand = rig.has_force and not rig.is_hardware, loop.tick, ZERO
        if is_wanted:
            force_n = loop.since(loop.works.journal, tick - RUMBLE_TICKS, tick)["force_n"]
            demand = (
                float(np.linalg.norm(force_n.mean(axis=0))),
                float(np.linalg.norm(force_n.std(axis=0))),
                0.0,
            )
        self._n_frames += 1
        wrench = self._guard.admit(
            now_s, (demand, ZERO), is_wanted=is_wanted, n_poses=self._n_frames, n_forces=tick
        )
        if wrench is None or not any(wrench[0]):
            return {}
        return {"rumble": (wrench[0][0] / RATINGS.most_n, min(wrench[0][1] / FULL_FLUTTER_N, 1.0))}


def _parameters(instrument: Instrument) -> list[Row]:
    ranges = instrument.ranges()
    return [(name, value, *ranges[name]) for name, value in instrument.parameters().items() if name in ranges]
