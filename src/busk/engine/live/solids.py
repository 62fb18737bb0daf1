"""The free objects of a live scene, as the hand feels them and the ear hears them."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from busk.core.cog import Batch, Cog
from busk.core.errors import BuskError
from busk.core.kernels.bus import Bus
from busk.core.units import Array
from busk.engine.live.channels import Channels
from busk.engine.live.edits import Cursor, Grab, Push, PutSolid, RemoveSolids, SolidEdit, Step
from busk.rigid.solids import CONTACT, MOST_SOLIDS, MOTION, ModelFile, Solid
from busk.rigid.sound.voices import Design, Voices
from busk.rigid.touch.checks import check_numbers, check_slot
from busk.rigid.touch.touch import Felt, Touch

if TYPE_CHECKING:
    from busk.rigid.sound.guest import Guest

WILDEST = 1e9  # no number of a step is this great unless the rigid bodies have blown up
_WHOLE = np.dtype((np.void, MOTION.itemsize))  # NumPy copies a record field by field


class Solids:
    def __init__(self, bus: Bus, channels: Channels) -> None:
        self.put: dict[int, PutSolid] = {}  # by slot
        self.motions = np.zeros(MOST_SOLIDS, MOTION)  # as last stepped
        self.motions["rotation"][:, 3] = 1
        self.cursor, self.grab = Cursor(), Grab(slot=-1)
        self._bus, self._touch = bus, Touch(bus)
        self._voices = Voices(bus, self._touch.world, partial(channels.take, "/solids"), _compile_model)
        self._exists = np.zeros(MOST_SOLIDS + 1, bool)  # the last stands for every slot that cannot be
        self._set_cursor(self.cursor)

    @property
    def cogs(self) -> list[Cog]:
        return self._touch.cogs.turned() + self._voices.cogs

    def warm(self, edit: object) -> None:
        """Do the slow part of an edit, or of putting a Solid, ahead of time and on any thread."""
        if isinstance(edit, PutSolid | Solid):
            with suppress(BuskError):  # it is refused when it is made
                self._prepare(PutSolid(0, "", edit) if isinstance(edit, Solid) else edit)
        elif isinstance(edit, Grab) and edit.slot >= 0 and not edit.dimple:
            self._touch.cogs.get("grip")

    def make(self, edit: SolidEdit, batch: Batch) -> None:
        if isinstance(edit, Step):
            check_numbers("A step's length", edit.step_s, least=0)
            motions, contacts = self._rows(edit.motions, MOTION, 1), self._rows(edit.contacts, CONTACT, 2)
            self.motions.view(_WHOLE)[motions["slot"]] = motions.view(_WHOLE)
            self._touch.step(edit.step_s, motions, contacts, batch)
        elif isinstance(edit, PutSolid):
            felt, design = self._prepare(edit)
            self._touch.put(edit.slot, felt, batch)
            self._voices.put(edit.slot, edit.solid, design, batch)
            self.put[edit.slot], self._exists[edit.slot] = edit, True
        elif isinstance(edit, RemoveSolids):
            self._remove([slot for slot in dict.fromkeys(edit.slots) if slot in self.put], batch)
        elif isinstance(edit, Cursor):
            self._set_cursor(edit)
        elif isinstance(edit, Push):
            check_numbers("The force on the cursor", *edit.force_n)
            self._touch.settings["push_n"] = edit.force_n
            self._touch.settings["n_pushes"] += 1
        else:
            self._grab(edit)

    def finish(self, batch: Batch) -> None:
        """After a batch's last edit."""
        self._touch.finish(batch)
        self._voices.finish(batch)

    def take_pushes(self) -> tuple[Array, Array, Array]:
        """What the hand has done since the last call: slots, impulses, and those about their origins."""
        return self._touch.take_pushes()

    def proxy_m(self) -> Array:
        """Where the cursor is to be drawn: on the surface that it presses."""
        return np.array((self._touch.world["proxy"] if self.put else self._bus.hand)["position_m"][0])

    def dents_m(self) -> dict[int, Array]:
        """By slot, each sheet's heights: (n_across, n_across), with y on the first axis."""
        return {slot: web.heights_m() for slot, web in self._touch.webs.items()}

    def _prepare(self, edit: PutSolid) -> tuple[Felt, Design | None]:
        check_slot(edit.slot)
        try:
            felt = self._touch.prepare(edit.solid)
            return felt, self._voices.prepare(edit.solid, felt.form)
        except BuskError as error:
            raise BuskError(f'"{edit.name}": {error}') from None

    def _remove(self, slots: list[int], batch: Batch) -> None:
        if self.grab.slot in slots:
            self._grab(Grab(slot=-1))
        for slot in slots:
            del self.put[slot]
            self._voices.put(slot, None, None, batch)
        self._exists[slots] = False
        self._touch.remove(slots, batch)

    def _rows(self, data: bytes, kind: np.dtype[np.void], n_slots: int) -> Array:
        """Those that name solids which exist, in their first `n_slots` columns, and that hold numbers."""
        if len(data) % kind.itemsize:
            raise BuskError(
                f"A step has {len(data)} bytes of rows that take {kind.itemsize} each. It is damaged."
            )
        rows = np.frombuffer(data, kind)
        if not data:
            return rows
        words = np.frombuffer(data, "<u4").reshape(len(rows), -1)
        exist = self._exists.take(words[:, :n_slots], mode="clip")
        are_tame = np.abs(words.view("<f4")) < WILDEST
        return rows if exist.all() and are_tame.all() else rows[exist.all(axis=1) & are_tame.all(axis=1)]

    def _set_cursor(self, edit: Cursor) -> None:
        check_numbers(
            "The cursor's radius, mass, shake or vibration",
            edit.radius_m,
            edit.mass_kg,
            edit.shake_n,
            edit.vibration,
        )
        self.cursor, settings = edit, self._touch.settings
        settings["trailing_kg"], settings["shake_n"], settings["vibration"] = (
            edit.mass_kg,
            edit.shake_n,
            edit.vibration,
        )
        self._touch.shape_cursor(edit.radius_m, edit.is_point_on_spheres)

    def _grab(self, edit: Grab) -> None:
        if edit.slot != -1 and edit.slot not in self.put:
            raise BuskError(f"There is no solid in slot {edit.slot} to grab. Make it first.")
        check_numbers("The grab's stiffness, damping or feedback", *edit.dimple or (0,))
        self.grab = edit
        self._touch.grab(edit.slot, edit.dimple)


def _compile_model(model: ModelFile) -> "Guest":
    from busk.engine.live.solid_models import compile_model  # the compiler, which most scenes do not need

    return compile_model(model)
