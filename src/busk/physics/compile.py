"""From parts lists to the tables that the kernels run on."""

import math
import zlib
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from busk.core.errors import BuskError
from busk.core.nature import SOUND_M_S
from busk.core.units import SAMPLE_RATE_HZ, TICK_SAMPLES, Array
from busk.physics.kernels import tables
from busk.physics.kernels.lanes import FOLDED
from busk.physics.kernels.tables import LANES, SoundModel, SoundState
from busk.physics.parts import Cascade, Guest, Parts, Rattle, Resonator, Surface, Tuning

DECAY_RANGE_PER_S = (0.1, 2000.0)  # slower is lost in single precision; faster is over within a tick
LEAST_GAIN = 1e-3  # the kernel divides by the gain
STABLE_STIFFNESS = 3.7  # the recurrence needs less than 4
EDGE_COUPLING = 0.45  # a plate's lowest group hardly stretches the metal, so it cascades less; an estimate
RATTLE_TILTS = -0.6, 0.3  # added to a chatter's slope, for its gentlest collisions and its hardest; estimates
SLEEP_RATIO = 1e-7
TUNED_SLEEP_RATIO = 1e-10  # a felt's dent counts towards the peak unheard, and few partials mask little


def surface_indices(pieces: Sequence[Parts]) -> dict[tuple[int, str], int]:
    """From a piece's index and a surface's role to the number by which a tip names that surface."""
    keys = [(index, str(surface.role)) for index, parts in enumerate(pieces) for surface in parts.surfaces]
    return {key: number for number, key in enumerate(keys)}


def compile_sound(
    pieces: Sequence[Parts], n_tips: int, places_m: Sequence[Array] = ()
) -> tuple[SoundModel, SoundState]:
    """The model of these pieces, and its state at rest. With no places, they do not hear each other."""
    groups = [_joined([_groups(parts, each) for each in parts.resonators], tables.GROUP) for parts in pieces]
    sizes = [len(table) for table in groups]
    starts = np.cumsum([0, *sizes])
    surfaces = [_surface(index, parts, each) for index, parts in enumerate(pieces) for each in parts.surfaces]
    model = SoundModel(
        pieces=_joined([_piece(*row) for row in zip(pieces, groups, starts, strict=False)], tables.PIECE),
        surfaces=_joined(surfaces, tables.SURFACE),
        groups=_joined(groups, tables.GROUP),
        shapes=_joined([_shapes(each) for parts in pieces for each in parts.resonators], tables.SHAPE),
        noise=np.random.default_rng(0).standard_normal(tables.NOISE_SIZE + LANES, np.float32),
        guests=_guests(pieces),
        ways=_ways(pieces, places_m),
    )
    guests = [parts.guest for parts in pieces if parts.guest]
    return model, _rest(model, guests, n_tips, max(sizes, default=0))


def copy_state(state: SoundState) -> SoundState:
    """With every table still on a cache line, which a guest's code relies on."""
    return SoundState(*(_joined([table.ravel()], table.dtype).reshape(table.shape) for table in state))


def check_guests(pieces: Sequence[Parts], model: SoundModel, state: SoundState) -> None:
    for row, now, inputs in zip(model.guests, state.guests, state.guest_inputs, strict=True):
        if now["has_failed"] and (guest := pieces[row["piece"]].guest):
            before = state.guest_memory[1, row["first_byte"] : row["stop_byte"]]
            raise BuskError(guest.explain(before, inputs))


def _guests(pieces: Sequence[Parts]) -> Array:
    rows, first_byte = [], 0
    for index, guest in enumerate(parts.guest for parts in pieces):
        if guest:
            span = first_byte, first_byte + len(guest.state)
            rows.append(
                (index, guest.routine, guest.constants.ctypes.data, *span, guest.oversampling, guest.gain)
            )
            first_byte = span[1]
    return np.array(rows, tables.GUEST)


def _ways(pieces: Sequence[Parts], places_m: Sequence[Array]) -> Array:
    """From each head to each piece that listens. A cymbal is too faint at a head's lowest modes."""
    rows = []
    for source, hearer in permutations(range(len(places_m)), 2):
        loud, own = pieces[source], pieces[hearer]
        if own.loose and own.loose.exposure is not None and _has_head(loud):
            radius_m = own.surfaces[0].radius_m
            way_m = max(math.dist(places_m[source], places_m[hearer]), radius_m + loud.surfaces[0].radius_m)
            delay = max(round(way_m / SOUND_M_S * SAMPLE_RATE_HZ), TICK_SAMPLES)
            if delay <= tables.AIR_SAMPLES - 2 * TICK_SAMPLES:
                rows.append((source, hearer, delay, 1 / (way_m * loud.gain), (radius_m / way_m) ** 2 / 4))
    return np.array(rows, tables.WAY)


def _has_head(parts: Parts) -> bool:
    return any(resonator.hardening_per_j or resonator.tuning for resonator in parts.resonators)


def _rest(model: SoundModel, guests: list[Guest], n_tips: int, most_groups: int) -> SoundState:
    n_pushes = tables.N_PUSHES if model.surfaces["is_one_way"].any() else 0
    state = SoundState(
        pieces=aligned_zeros(len(model.pieces), tables.PIECE_STATE),
        groups=aligned_zeros(len(model.groups), tables.GROUP_STATE),
        contacts=aligned_zeros(n_tips, tables.CONTACT),
        near=np.zeros(n_tips, np.int64),
        shapes=aligned_zeros(n_tips * most_groups * LANES, np.dtype("f4")).reshape(
            n_tips, most_groups, LANES
        ),
        responses=np.zeros((n_tips, n_tips, TICK_SAMPLES + 1)),
        sums=aligned_zeros(TICK_SAMPLES * FOLDED, np.dtype("f4")).reshape(TICK_SAMPLES, FOLDED),
        air=np.zeros((len(model.pieces), tables.AIR_SAMPLES), np.float32),
        pushes=np.zeros(n_pushes, tables.PUSH),
        push_shapes=np.zeros((n_pushes, most_groups, LANES), np.float32),
        guests=np.zeros(len(guests), tables.GUEST_STATE),
        guest_memory=_joined([guest.state for guest in guests] * 2, np.dtype("u1")).reshape(2, -1),
        guest_inputs=np.zeros((len(guests), max((len(guest.inputs) for guest in guests), default=0))),
        guest_outputs=np.zeros(
            (TICK_SAMPLES * model.guests["oversampling"].max(initial=1), 1 + tables.SEATS)
        ),
    )
    for inputs, guest in zip(state.guest_inputs, guests, strict=True):
        inputs[: len(guest.inputs)] = guest.inputs
    for name in "stretch", "tension", "gain", "mapped_gain", "mapped_tension":
        state.pieces[name] = 1
    state.groups["stretch"], state.groups["stiffness"] = 1, model.groups["stiffness"]
    state.contacts["mapped_stiffness"] = state.contacts["mapped_width"] = 1
    state.contacts["surface"] = state.contacts["mapped_radius"] = -1
    return state


def _groups(parts: Parts, resonator: Resonator) -> Array:
    modes = resonator.modes
    is_used = _lanes(np.ones(len(modes)))
    counts = is_used.sum(axis=1)
    loss, stiffness = _loss(modes.decay_per_s), _stiffness(modes.frequency_hz)
    # The recurrence swells a mode's velocity towards half the sample rate; this undoes it in the sound.
    gain = parts.gain * modes.radiation * np.sqrt(1 - stiffness / 4)

    groups = np.zeros(len(is_used), tables.GROUP)
    groups["stiffness"] = _lanes(stiffness, fill=1.0)
    groups["loss"] = _lanes(loss, fill=0.01)
    groups["gain"] = _lanes(np.copysign(np.maximum(np.abs(gain), LEAST_GAIN), gain), fill=1.0)
    groups["jolt"] = _lanes(np.sqrt(2 / stiffness)) / np.sqrt(counts)[:, None]
    groups["loudness"] = _lanes(gain**2).sum(axis=1) / counts
    groups["muffle_per_s"] = resonator.muffle_per_s
    groups["clamp_per_s"] = resonator.clamp_per_s
    if resonator.tuning:
        _add_tuning(groups, resonator.tuning, stiffness, loss)
    if resonator.hardening_per_j:  # the highest modes feel less of it, as bending stiffness rules them
        tightest = groups["stiffness"] + (tables.MAX_TENSION - 1) * groups["stiffness_rise"]
        headroom = STABLE_STIFFNESS / tightest.max(axis=1) - 1
        groups["stretch_share"] = (headroom / (tables.MAX_STRETCH - 1)).clip(0, 1)
    if resonator.cascade:
        _add_cascade(groups, resonator.cascade, modes.frequency_hz)
    if parts.loose:
        if resonator is parts.resonators[0]:
            groups["rattle_per_s"] = _lanes(parts.loose.chatter.drain_per_s * parts.loose.bite)
        for name, tilt in zip(("rattle_share", "hard_rattle_share"), RATTLE_TILTS, strict=True):
            groups[name] = _rattle_shares(parts.loose, resonator, parts.loose.chatter.slope + tilt)
    return groups


def _loss(decay_per_s: Array) -> Array:
    return np.asarray(-np.expm1(-2 * decay_per_s.clip(*DECAY_RANGE_PER_S) / SAMPLE_RATE_HZ) / 2)


def _stiffness(frequency_hz: Array) -> Array:
    return np.asarray(4 * np.sin(np.pi * frequency_hz / SAMPLE_RATE_HZ) ** 2)


def _add_tuning(groups: Array, tuning: Tuning, stiffness: Array, loss: Array) -> None:
    """No mode rises so fast that it would go unstable when tightest, or lose all stiffness when slackest."""
    rise = (_stiffness(tuning.frequency_hz) - stiffness) / (tuning.ratio - 1)
    most = np.minimum((STABLE_STIFFNESS - stiffness) / (tables.MAX_TENSION - 1), 1.5 * stiffness)
    groups["stiffness_rise"] = _lanes(rise.clip(0, most))
    groups["loss_rise"] = _lanes(np.maximum(_loss(tuning.decay_per_s) - loss, 0))


def _add_cascade(groups: Array, cascade: Cascade, frequency_hz: Array) -> None:
    tops_hz = _lanes(frequency_hz).max(axis=1)
    rising_per_s = cascade.at_1khz_per_s * (tops_hz[:-1] / 1000) ** cascade.exponent
    rising_per_s[0] *= EDGE_COUPLING
    groups["cascade_per_s"][:-1] = (1 + cascade.stirring) * rising_per_s
    groups["cascade_share"][1:] = -np.expm1(-np.diff(np.log2(tops_hz)) / cascade.hop_octaves)


def _rattle_shares(rattle: Rattle, resonator: Resonator, slope: float) -> Array:
    weights = {each: each.modes.frequency_hz**slope for each in rattle.sounds}
    own = weights.get(resonator, np.zeros(len(resonator.modes)))
    return np.asarray(_lanes(own).sum(axis=1) / sum(each.sum() for each in weights.values()))


def _shapes(resonator: Resonator) -> Array:
    modes = resonator.modes
    shapes = np.zeros(-(-len(modes) // LANES), tables.SHAPE)
    for name in "order", "wavenumber", "phase":
        shapes[name] = _lanes(getattr(modes, name))
    if resonator.tuning:
        shapes["fineness_per_m"] = _lanes(resonator.tuning.fineness_per_m)
    shapes["profile"] = _lanes(modes.profile).transpose(0, 2, 1)
    return shapes


def _piece(parts: Parts, groups: Array, first_group: int) -> Array:
    piece = np.zeros(1, tables.PIECE)
    piece["first_group"], piece["stop_group"] = first_group, first_group + len(groups)
    piece["settle_ticks"] = _settle_ticks(parts)
    if not parts.resonators:
        return piece
    main = parts.resonators[0]
    piece["seed"] = zlib.crc32(np.round(main.modes.frequency_hz[-LANES:]).tobytes())
    piece["swing"] = _lanes((main.modes.profile[:LANES] ** 2).max(axis=1)) / groups["stiffness"][0]
    piece["hardening_per_j"] = main.hardening_per_j
    piece["pedal_ratio"] = main.tuning.ratio if main.tuning else 0.0
    piece["sleep_ratio"] = TUNED_SLEEP_RATIO if main.tuning else SLEEP_RATIO
    piece["cascade_onset_j"] = main.cascade.onset_j if main.cascade else 1.0
    piece["cascade_return"] = 1 - 1 / (1 + main.cascade.stirring) if main.cascade else 0.0
    if rattle := parts.loose:
        piece["probe"] = _lanes(rattle.probe[:LANES])
        piece["exposure"] = 0 if rattle.exposure is None else _lanes(rattle.exposure[:LANES])
        piece["gap_m"], piece["gap_per_m"] = rattle.gap_m, rattle.gap_per_m
        piece["rattle_return"], piece["rattle_grain"] = rattle.chatter.returned, rattle.chatter.grain
        piece["release_per_s"] = 1 / rattle.chatter.settle_s
    return piece


def _settle_ticks(parts: Parts) -> int:
    """A gliding pitch needs the finest steps, and a cascade, which takes tenths of a second, the coarsest."""
    if _has_head(parts):
        return 1
    return 2 if parts.loose else 4


def _surface(index: int, parts: Parts, surface: Surface) -> Array:
    row = np.zeros(1, tables.SURFACE)
    row["piece"], row["radius_m"], row["rattle_share"] = index, surface.radius_m, surface.rattle_share
    row["stiffness"], row["loss_s_per_m"] = surface.contact.stiffness, surface.contact.loss_s_per_m
    row["exponent"], row["width_m"] = surface.contact.exponent, surface.contact.width_m
    row["is_rigid"] = surface.within is None or not parts.resonators or surface.is_one_way
    row["is_one_way"] = surface.is_one_way
    row["is_guest"] = parts.guest is not None
    if surface.within:
        row["least_radius"], row["most_radius"] = surface.within
        row["stretches"] = surface.within[0] < 1 and not surface.is_one_way
    return row


def _lanes(values: Array, fill: float = 0.0) -> Array:
    """From one row for each mode to (n_groups, LANES, ...)."""
    spare = np.full((-len(values) % LANES, *values.shape[1:]), fill)
    return np.concatenate([values, spare]).reshape(-1, LANES, *values.shape[1:])


def _joined(pieces: Sequence[Array], dtype: np.dtype[np.generic]) -> Array:
    table, start = aligned_zeros(sum(len(piece) for piece in pieces), dtype), 0
    for piece in pieces:
        table[start : start + len(piece)] = piece
        start += len(piece)
    return table


def aligned_zeros(count: int, dtype: np.dtype[np.generic]) -> Array:
    """An array that starts on a cache line."""
    raw = np.zeros(count * dtype.itemsize + tables.CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % tables.CACHE_LINE
    return raw[start : start + count * dtype.itemsize].view(dtype)
