"""A violin, a mandolin, maracas, balls or a user's model, in a live hand."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np

from busk.core.cog import Batch, Cog
from busk.core.kernels.bus import Bus
from busk.core.path import FORCE, POSITION
from busk.core.units import SAMPLE_RATE_HZ, TICK_RATE_HZ, TICK_SAMPLES, Array
from busk.engine.live.edits import PutInstrument
from busk.engine.resample import filter_side
from busk.instruments.handheld.base import FASTEST_HAND_M_S, Handheld
from busk.live.instruments.instrument import Commit, Instrument, Shot
from busk.live.instruments.kernels.held import WINDOW_STEPS, bind_held
from busk.live.instruments.kernels.records import CONTROL, FOLLOWER, FROM_HAND, Following, Routine
from busk.live.instruments.sources import Source, as_field, numeric_fields
from busk.network.expression import Value, evaluate, named
from busk.network.network import Fixed, Network, Origin, Pickup
from busk.network.simulation import Simulation

_GLIDE_S = 0.02  # of a control that names no time of its own
_ANY = 1e12  # a model's own parameter is judged by its check of stability


class _Running:
    """An instrument with one set of its scene's values, compiled and settled."""

    def __init__(
        self, instrument: Handheld, settings: Mapping[str, float], bus: Bus, mounting: Array
    ) -> None:
        hand = {name: named(f"hand {name}") for name in FROM_HAND}
        self.grasp = grasp = instrument.grasp(hand)
        self.controls = {column.name: column for column in grasp.controls}
        self.settings = {name: settings.get(name, column.rest) for name, column in self.controls.items()}
        self.columns = {name: named(name) for name in self.controls} | dict(grasp.columns)
        at_rest = (
            dict.fromkeys(FROM_HAND, 0.0) | dict(zip(POSITION, grasp.parked_m, strict=True)) | {"up_z": 1.0}
        )
        given = {f"hand {name}": value for name, value in at_rest.items()} | self.settings
        self.network = grasp.felt(
            instrument.build(
                {k: float(evaluate([v], given)[0]) for k, v in self.columns.items() if " " not in k}
            )
        )
        self.look = instrument.look(self.network)
        self.simulation = Simulation(self.network, keep_all=True)
        self.simulation.advance(round(instrument.SETTLE_S * self.network.rate_hz))
        driven: Any = instrument.drive(cast(Any, {**self.columns, "time_s": hand["time_s"]}))
        inputs = [driven.get(name, rest) for name, rest in self.network.inputs.items()]
        wiring = Simulation(_wiring(self.network, given, [*inputs, *grasp.force_n, *self.columns.values()]))
        wiring.advance(1)
        voice = Simulation(own) if (own := instrument.voice()) else None
        self.following = self._following(instrument, given, wiring, voice)
        self.cog = Cog(bind_held, bus, mounting, self.following, owners=(self.simulation, wiring, voice))
        self.following.wiring.outputs[0] = wiring.advance(1)

    def _following(
        self, instrument: Handheld, given: dict[str, float], wiring: Simulation, voice: Simulation | None
    ) -> Following:
        rate_hz, outputs = round(self.network.rate_hz), list(self.network.outputs)
        follower, controls = np.zeros(1, FOLLOWER), np.zeros(len(self.controls), CONTROL)
        follower["low_m"], follower["high_m"] = self.grasp.bounds_m
        follower["parked_m"], follower["rate_hz"] = self.grasp.parked_m, rate_hz
        follower["fastest_m_s"] = min(self.grasp.fastest_m_s, FASTEST_HAND_M_S)
        follower["stiffness_n_per_m"], follower["gain"] = (
            self.grasp.stiffness_n_per_m,
            10 ** (instrument.gain_db / 20),
        )
        follower["force_columns"] = [outputs.index(name) if name in outputs else -1 for name in FORCE]
        follower["felt_n_per_pa"], follower["trails_s"] = self.grasp.felt_n_per_pa, self.grasp.trails_s
        controls["goal"] = controls["value"] = controls["last_goal"] = list(self.settings.values())
        controls["n_ticks"] = [
            TICK_RATE_HZ * (_GLIDE_S if c.glide_s is None else c.glide_s) for c in self.controls.values()
        ]
        most_samples = math.ceil(rate_hz / TICK_RATE_HZ)
        window = np.zeros(2) if rate_hz == SAMPLE_RATE_HZ else filter_side(rate_hz, WINDOW_STEPS)
        return Following(
            follower=follower,
            controls=controls,
            given=np.array(list(given.values())),
            wiring=_routine(wiring, most_samples),
            model=_routine(self.simulation, most_samples),
            heard=np.array([name not in FORCE for name in outputs], float),
            voice=_routine(voice, TICK_SAMPLES)
            if voice
            else Routine(0, 0, 0, np.zeros((0, 0)), np.zeros((0, 0))),
            knocks=np.array(
                [outputs.index(name) for name in (voice.network.inputs if voice else ())], np.int64
            ),
            past=np.zeros(1 << (most_samples + 2 * len(window) // WINDOW_STEPS + 4).bit_length()),
            window=window,
        )


def _wiring(model: Network, given: dict[str, float], values: list[Value]) -> Network:
    """A network that only works out `values`: each is the gain of a pickup on a point that is fixed at 1."""
    wiring = Network(name=model.name, rate_hz=model.rate_hz, inputs=given)
    one = wiring.add(Fixed(Origin("one", ""), 1.0))
    return replace(
        wiring, outputs={str(n): [Pickup("position", one, value)] for n, value in enumerate(values)}
    )


def _routine(simulation: Simulation, n_samples: int) -> Routine:
    program, network = simulation.program, simulation.network
    inputs, outputs = (np.zeros((n_samples, len(channels))) for channels in (network.inputs, network.outputs))
    return Routine(
        program.routine.address, program.constants.ctypes.data, program.state.ctypes.data, inputs, outputs
    )


class Held(Instrument):
    def __init__(self, edit: PutInstrument, source: Source, bus: Bus) -> None:
        super().__init__(edit, source, bus)
        ((self._key, instrument),) = source.scene.handheld.items()
        self._run(_Running(instrument, {}, bus, self._mounting))

    def _run(self, running: _Running) -> None:
        self._running, self.cogs, self.look = running, [running.cog], running.look
        self.reach = running.grasp.reach
        self.parts = [running.look.tools[0].name if running.look.tools else "hand"]
        self.looks_revision += 1

    def parameters(self) -> dict[str, float]:
        instrument, running = self._source.scene.handheld[self._key], self._running
        fields = {key: float(getattr(instrument, key)) for key in numeric_fields(instrument)}
        return running.settings | running.simulation.parameters | fields

    def ranges(self) -> dict[str, tuple[float, float]]:
        return (
            {name: (column.low, column.high) for name, column in self._running.controls.items()}
            | dict.fromkeys(self._running.network.parameters, (-_ANY, _ANY))
            | numeric_fields(self._source.scene.handheld[self._key])
        )

    def prepare_setting(self, parameter: str, value: float) -> Commit:
        running, instrument = self._running, self._source.scene.handheld[self._key]
        if parameter in numeric_fields(instrument):
            return self._prepare_rebuilding(
                {f"{self._key}.{parameter}": as_field(instrument, parameter, value)}
            )
        if parameter in running.network.built_in:
            return self._prepare_rebuilding({f"{self._key}.parameters.{parameter}": value})
        if parameter in running.controls:
            return lambda batch: self._turn(parameter, value, batch)
        running.simulation.check(parameter, value)

        def commit(batch: Batch) -> None:
            running.simulation.retune(parameter, value, batch.put)
            self._source.keep({f"{self._key}.parameters.{parameter}": value}, self._source.scene)
            self.revision += 1

        return commit

    def _turn(self, control: str, value: float, batch: Batch) -> None:
        running = self._running
        batch.put_rows(running.following.controls["goal"], [list(running.controls).index(control)], value)
        running.settings[control] = value
        self.revision += 1

    def _prepare_rebuilding(self, overrides: dict[str, object]) -> Commit:
        scene = self._source.changed(overrides)
        running = _Running(scene.handheld[self._key], self._running.settings, self._bus, self._mounting)

        def commit(batch: Batch) -> None:
            self._source.keep(overrides, scene)
            self._run(running)
            batch.put(self._mounting["has_failed"], False)
            self.revision += 1

        return commit

    def shot(self) -> Shot:
        running, positions_m = self._running, self._running.simulation.positions
        latest = running.following.wiring.outputs[0, len(running.network.inputs) + len(FORCE) :].copy()
        return Shot(
            columns=dict(zip(running.columns, latest[:, None], strict=True)),
            dots_m=[
                np.nan_to_num(
                    each.figure.home_m + each.magnify * positions_m(each.figure.points.ravel()).reshape(-1, 3)
                )
                for each in running.look.moving
            ],
            tools_m={tool.name: positions_m(tool.points) for tool in running.look.tools if tool.points},
        )

    def _pickups_m(self) -> Array:
        return np.zeros((1, 3))
