"""The solids of a live scene as the ear hears them: Python's side of the loop's SOUND."""

import math
import threading
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from busk.core.cog import Batch, Cog
from busk.core.kernels.bus import Bus
from busk.core.nature import AIR_KG_M3, SOUND_M_S
from busk.core.units import SAMPLE_RATE_HZ, Array, Vector
from busk.rigid.sharing import Shared
from busk.rigid.solids import ModelFile, Solid
from busk.rigid.sound.bank import Bank
from busk.rigid.sound.blocks import Block, block_of
from busk.rigid.sound.kernels.records import MOST_DRIVES, N_PROFILE, PLACES_M, RING, SOUND, TIMBRE
from busk.rigid.sound.kernels.tick import bind_sound
from busk.rigid.sound.materials import PLAIN, Material, material_named
from busk.rigid.sound.shapes import shape_table
from busk.rigid.touch.forms import Form

if TYPE_CHECKING:
    from busk.rigid.sound.guest import Guest

CORRELATION = 8  # points of the profile, over which a surface's height is much the same


class Design:
    """What solids that sound alike share."""

    def __init__(self, key: tuple[Form, Material, bool, "Guest | None"]) -> None:
        self.form, self.material, is_fixed, self.guest = key
        self.block: Block = block_of(self.form)
        self.bank = None if self.guest else Bank(self.block, self.material, is_fixed)


class _Voice(NamedTuple):
    design: Design
    birth: int
    state: Array  # RINGs, or a GUEST
    owners: object = None


class Voices:
    def __init__(
        self,
        bus: Bus,
        world: Array,
        take_channel: Callable[[Vector, Batch], int],
        compile_model: Callable[[ModelFile], "Guest"],
    ) -> None:
        self.cogs: list[Cog] = []
        self._bus, self._world, self._take_channel = bus, world, take_channel
        self._sound, self._cog, self._lock = np.zeros(1, SOUND), list[Cog](), threading.Lock()
        self._designs, self._guests = Shared(Design), Shared(compile_model)
        self._voices: dict[int, _Voice] = {}
        self._changed: dict[int, tuple[object, ...]] = {}
        self._n_births = 0

    def prepare(self, solid: Solid, form: Form) -> Design | None:
        """All that is slow or can be refused. Any thread may call this, and it changes nothing."""
        if not (solid.material or solid.model):
            return None
        material = material_named(solid.material) if solid.material else PLAIN
        guest = self._guests(solid.model) if solid.model else None
        design = self._designs((form, material, solid.is_fixed and not guest, guest))
        with self._lock:
            if not self._cog:
                self._sound["shapes"], self._sound["profile"] = shape_table(), _profile()
                self._sound["plain"] = PLAIN.compliance_per_pa, PLAIN.roughness_m
                self._sound["order"] = np.arange(MOST_DRIVES)
                self._cog = [Cog(bind_sound, self._bus, self._world, self._sound)]
        return design

    def put(self, slot: int, solid: Solid | None, design: Design | None, batch: Batch) -> None:
        """With the design that it had, it rings on."""
        old = self._voices.pop(slot, None)
        if old:
            batch.retire(old)
            self._changed[slot] = _SILENT
        if not (solid and design):
            return
        if not self.cogs:
            self.cogs = self._cog
            batch.put(self._sound["channels"], [self._take_channel(place_m, batch) for place_m in PLACES_M])
        voice = self._voices[slot] = old if old and old.design is design else self._new_voice(design)
        self._changed[slot] = _row(voice, solid)

    def finish(self, batch: Batch) -> None:
        if self._changed:
            batch.put_rows(
                self._sound["timbres"][0], list(self._changed), np.array(list(self._changed.values()), TIMBRE)
            )
            self._changed = {}

    def _new_voice(self, design: Design) -> _Voice:
        self._n_births += 1
        if design.guest:
            return _Voice(design, self._n_births, *design.guest.new_voice())
        return _Voice(design, self._n_births, np.zeros(len(design.bank.groups) if design.bank else 0, RING))


_SILENT = np.zeros(1, TIMBRE)[0].item()


def _row(voice: _Voice, solid: Solid) -> tuple[object, ...]:
    """Of TIMBRE."""
    design, block = voice.design, voice.design.block
    groups = design.bank.groups if design.bank else voice.state[:0]
    # A compact body that is jerked radiates as a dipole, with half as much air again as it displaces.
    volume_m3 = 0.0 if solid.is_fixed or design.guest else design.form.bulk.volume_m3
    click_pa_s_per_n = 1.5 * AIR_KG_M3 * volume_m3 / (4 * math.pi * SOUND_M_S * solid.mass_kg)
    click_share = 1 - math.exp(-2 * math.sqrt(2) * SOUND_M_S / (block.span_m[1] * SAMPLE_RATE_HZ))
    return (
        *(voice.birth, groups.ctypes.data, len(groups), voice.state.ctypes.data, bool(design.guest)),
        *(block.center_m, block.axes, block.span_m),
        *((design.material.compliance_per_pa, design.material.roughness_m), click_pa_s_per_n, click_share),
    )


@cache
def _profile() -> Array:
    """A line across a rough surface, which joins up with itself. Its root mean square is 1."""
    waves = 2 * np.pi * np.fft.rfftfreq(N_PROFILE)
    phases = np.random.default_rng(0).uniform(0, 2 * np.pi, len(waves))
    heights = np.fft.irfft(np.exp(1j * phases) / np.hypot(1, CORRELATION * waves))
    return np.append(heights, heights[0]) / float(heights.std())
