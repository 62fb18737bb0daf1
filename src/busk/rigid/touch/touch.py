"""The solids of a live scene as the hand feels them: Python's side of the loop's WORLD."""

from typing import NamedTuple

import numpy as np

from busk.core.cog import Batch
from busk.core.kernels.bus import Bus
from busk.core.units import Array, Vector
from busk.rigid.sharing import Shared
from busk.rigid.solids import MOST_SOLIDS, Sheet, Solid
from busk.rigid.touch import checks
from busk.rigid.touch.cogs import Cogs
from busk.rigid.touch.forms import Form, Layout, layout_of
from busk.rigid.touch.kernels import records
from busk.rigid.touch.kernels.records import DIMPLE, FIRM, FREE, MESH, N_CONTACTS, SHEET, SPHERE, TOLD
from busk.rigid.touch.relief import NO_RELIEF, Relief, relief_of
from busk.rigid.touch.resting import Resting
from busk.rigid.touch.tree import Tree
from busk.rigid.touch.web import Web

LEAST_RADIUS_M = 2.5e-4  # the proxy's strides are as short as its radius
_LAWS = {
    "coulomb": records.COULOMB,
    "viscous": records.VISCOUS,
    "stribeck": records.STRIBECK,
    "bow": records.BOW,
}


class Felt(NamedTuple):
    """A solid, and everything that the loop knows of it by address."""

    solid: Solid
    form: Form
    relief: Relief
    birth: int = 0
    parts: Array | None = None  # its own copy of the form's, if it has sheets
    webs: tuple[Web, ...] = ()


class Touch:
    def __init__(self, bus: Bus) -> None:
        self.world = world = np.zeros(1, records.WORLD)
        self.settings = np.zeros(1, records.SETTINGS)[0]  # as the loop will have them
        self.cogs, self._resting = Cogs(bus, world), Resting()
        self.felt: dict[int, Felt] = {}
        world["settings"]["held"] = self.settings["held"] = -1
        world["like_part"]["rotation"] = 0, 0, 0, 1
        self._solids, self._textures, self._told = (world[name][0] for name in ("solids", "textures", "told"))
        self._told_numbers = self._told.view(float).reshape(MOST_SOLIDS, -1)
        self._settings_bytes, self._sent = world["settings"].view(np.uint8), b""
        self._pushes, self._n_pushes = world["pushes"][0], world["proxy"]["n_pushed"]
        self._changed: dict[int, None] = {}
        self._n_births = self._n_told = self._n_pushed = 0
        self._taken, self._sheets = np.zeros((MOST_SOLIDS, 6)), np.zeros(0, np.int64)
        self._radius_m, self._is_point_on_spheres = LEAST_RADIUS_M, True
        self._has_new_probes, self._has_new_sheets = True, False
        self.webs: dict[int, Web] = {}  # each solid's first; it is replaced whole, so any thread may read it
        trees = Shared(Tree)
        self._forms: Shared[Layout, Form] = Shared(lambda layout: Form(_checked(layout), trees))

    def prepare(self, solid: Solid) -> Felt:
        """All that is slow or can be refused. Any thread may call this, and it changes nothing."""
        checks.check_solid(solid)
        form = self._forms(layout_of(solid))
        felt = Felt(solid, form, relief_of(solid, form.reach_m))
        if solid.inertia_kg_m2 is None:
            checks.check_numbers("its inertia", *form.inertia_m2)
        for name in _needs(felt):
            self.cogs.get(name)
        return felt

    def put(self, slot: int, felt: Felt, batch: Batch) -> None:
        old = self.felt.get(slot)
        self._n_births += old is None
        parts, webs = (old.parts, old.webs) if old and old.form is felt.form else _with_webs(slot, felt)
        self.felt[slot] = Felt(*felt[:3], old.birth if old else self._n_births, parts, webs)
        self.cogs.used.update(_needs(felt))
        self._has_new_sheets |= webs != (old.webs if old else ())
        self._has_new_probes |= slot == self.settings["held"]
        if felt.relief is not NO_RELIEF or (old and old.relief is not NO_RELIEF):
            batch.put(self._textures[slot : slot + 1], np.array([tuple(felt.relief)], records.TEXTURE))
        self._changed[slot] = None
        batch.retire(old)

    def remove(self, slots: list[int], batch: Batch) -> None:
        gone = [self.felt.pop(slot) for slot in slots]
        self._has_new_sheets |= any(felt.webs for felt in gone)
        batch.put_rows(self._told, slots, np.zeros(1, TOLD))
        batch.put_rows(self._textures, slots, np.zeros(1, records.TEXTURE))
        batch.retire(gone)
        self._resting.disturb(slots)
        self._taken[slots] = self._pushes[slots]  # they are not for the next solid in that slot
        self.settings["n_slots"] = max(self.felt, default=-1) + 1

    def step(self, step_s: float, motions: Array, contacts: Array, batch: Batch) -> None:
        """`motions` and `contacts` are of solids that exist."""
        settings, self._n_told = self.settings, self._n_told + 1
        if self.webs:
            self._resting.follow(motions)
        if step_s > 0:
            settings["step_s"], settings["first_contact"] = step_s, settings["n_contacts"]
            settings["n_steps"] += 1
            self._add_contacts(self._resting.with_sleepers(contacts, self.webs)[: N_CONTACTS // 2], batch)
        if len(motions):
            told = np.empty((len(motions), self._told_numbers.shape[1]))
            told[:, 0], told[:, -1] = self._n_told, settings["n_steps"]
            told[:, 1:-1] = motions.view("<f4").reshape(len(motions), -1)[:, 1:]
            batch.put_rows(self._told_numbers, motions["slot"], told)

    def _add_contacts(self, contacts: Array, batch: Batch) -> None:
        while len(contacts):
            ring = self.world["contacts"][0, self.settings["n_contacts"] % N_CONTACTS :][: len(contacts)]
            batch.put(ring.view(np.uint8), contacts[: len(ring)].view(np.uint8))
            self.settings["n_contacts"] += len(ring)
            contacts = contacts[len(ring) :]

    def shape_cursor(self, radius_m: float, is_point_on_spheres: bool) -> None:
        self._radius_m, self._is_point_on_spheres = max(radius_m, LEAST_RADIUS_M), is_point_on_spheres
        self._has_new_probes = True

    def grab(self, slot: int, dimple: Vector | None) -> None:
        settings, self._has_new_probes = self.settings, True
        settings["held"], settings["grip"] = slot, FREE if slot < 0 else DIMPLE if dimple else FIRM
        settings["dimple"] = np.abs(dimple or 0.0)
        settings["n_grabs"] += 1
        if settings["grip"] == FIRM:
            self.cogs.used.add("grip")

    def finish(self, batch: Batch) -> None:
        if slots := [slot for slot in self._changed if slot in self.felt]:
            batch.put_rows(
                self._solids, slots, np.array([_row(self.felt[slot]) for slot in slots], records.SOLID)
            )
            self.settings["n_slots"] = max(self.settings["n_slots"], max(slots) + 1)
            for kind, name in (MESH, "mesh query"), (SHEET, "sheet query"):
                if name in self.cogs.used:
                    self.settings["routines"][kind] = self.cogs.get(name).code, self.cogs.get(name).parcel
        if self._has_new_probes:
            self._put_probes(batch)
        if self._has_new_sheets:
            self._list_sheets(batch)
        self._changed, self._has_new_probes, self._has_new_sheets = {}, False, False
        if (settings := self.settings.tobytes()) != self._sent:
            batch.put(self._settings_bytes, np.frombuffer(settings, np.uint8))
            self._sent = settings

    def _list_sheets(self, batch: Batch) -> None:
        batch.retire(self._sheets)
        self.webs = {slot: felt.webs[0] for slot, felt in self.felt.items() if felt.webs}
        addresses = [web.header.ctypes.data for slot in self.webs for web in self.felt[slot].webs]
        self._sheets = np.array(addresses, np.int64)
        self.settings["sheets"], self.settings["n_sheets"] = self._sheets.ctypes.data, len(addresses)

    def _put_probes(self, batch: Batch) -> None:
        settings, probes = self.settings, np.array([((0, 0, 0), self._radius_m)], records.PROBE)
        settings["roves"], settings["is_point_on_spheres"] = False, self._is_point_on_spheres
        if settings["grip"] == FIRM:
            form = self.felt[settings["held"]].form
            probes, settings["is_point_on_spheres"] = form.probes, False
            settings["roves"] = form.kinds != {SPHERE} or len(form.parts) > len(probes)
        settings["n_probes"] = 0 if settings["grip"] == DIMPLE else len(probes)
        batch.put(self.world["probes"][0, : len(probes)], probes)

    def take_pushes(self) -> tuple[Array, Array, Array]:
        """The loop only ever adds, so what is missed in one call is found in the next."""
        n_pushed = int(self._n_pushes[0])
        count, self._n_pushed = self.settings["n_slots"] * (n_pushed != self._n_pushed), n_pushed
        if not count:
            return np.zeros(0, int), np.zeros((0, 3)), np.zeros((0, 3))
        sums = self._pushes
        changed = set((np.flatnonzero(sums[:count] != self._taken[:count]) // 6).tolist())
        slots = np.array(sorted(changed & self.felt.keys()), int)
        now = sums[slots]
        pushes, self._taken[slots] = now - self._taken[slots], now
        return slots, pushes[:, :3], pushes[:, 3:]


def _checked(layout: Layout) -> Layout:
    for shape, position_m, rotation in layout:
        checks.check_numbers("a part's place", *position_m, *rotation)
        checks.check_shape(shape)
    return layout


def _needs(felt: Felt) -> list[str]:
    kinds = felt.form.kinds
    more = ["mesh query"] * (MESH in kinds) + ["sheets", "sheet query"] * (SHEET in kinds)
    return ["touch", *more, *["textures"] * (felt.relief is not NO_RELIEF)]


def _with_webs(slot: int, felt: Felt) -> tuple[Array | None, tuple[Web, ...]]:
    if SHEET not in felt.form.kinds:
        return None, ()
    parts, webs = felt.form.parts.copy(), []
    for index, part in enumerate(felt.solid.parts):
        if isinstance(part.shape, Sheet):
            webs.append(Web(slot, index, part, part.shape, felt.solid.mass_kg / len(parts)))
            parts["data"][index] = webs[-1].header.ctypes.data
    return parts, tuple(webs)


def _row(felt: Felt) -> tuple[object, ...]:
    """Of SOLID."""
    solid, form = felt.solid, felt.form
    address = form.address if felt.parts is None else felt.parts.ctypes.data
    center_m = solid.center_m or form.bulk.center_m
    inertia = solid.inertia_kg_m2 or [solid.mass_kg * each for each in form.inertia_m2]
    return (
        *(form.reach_m, address, len(form.parts), felt.birth, solid.is_fixed, bool(felt.webs)),
        *(solid.mass_kg, center_m, inertia),
        *(solid.stiffness_n_per_m, solid.static_friction, solid.dynamic_friction, _LAWS[solid.friction_law]),
    )
