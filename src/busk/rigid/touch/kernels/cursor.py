"""What the hand feels with no solid at all: a push, another program's sound, and a mass that trails it."""

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import along, minus, put, vec
from busk.core.jit import entry_kernel, kernel
from busk.core.kernels.addresses import bind
from busk.core.units import TICK_S, Array
from busk.rigid.touch.kernels.records import PACKAGES, record
from busk.rigid.touch.kernels.space import ZERO, times

PUSH_TICKS = 20  # these four are DIMPLE's
TRAIL_N_PER_M, TRAIL_N_S_PER_M, TRAIL_FELT = 10.0, 0.001, 10.0

CURSOR = record(
    ("n_pushes", "i8"),
    ("pushed_tick", "i8"),
    ("is_trailing", "?"),
    ("trail_m", "f8", 3),
    ("trail_m_s", "f8", 3),
)


@entry_kernel(*PACKAGES)
def bind_cursor(parcel: int, arguments: tuple[Array, Array, Array]) -> int:
    return bind(_cursor, parcel, arguments)  # type: ignore[no-any-return]


@kernel
def _cursor(tick: int, hands: Array, all_settings: Array, cursors: Array) -> None:
    hand, settings, cursor = hands[0], all_settings[0], cursors[0]
    if cursor.n_pushes != settings.n_pushes:
        cursor.n_pushes, cursor.pushed_tick = settings.n_pushes, tick
    if tick < cursor.pushed_tick + PUSH_TICKS:
        put(hand.force_n, along(vec(hand.force_n), 1.0, vec(settings.push_n)))
    hand.force_n[2] += settings.shake_n * hand.shake
    if hand.has_jumped or not cursor.is_trailing:
        put(cursor.trail_m, vec(hand.position_m))
        put(cursor.trail_m_s, ZERO)
    cursor.is_trailing = settings.trailing_kg > 0 and hand.is_present
    if cursor.is_trailing:
        _trail(hand, cursor, settings.trailing_kg)


@kernel
def _trail(hand: Record, cursor: Record, mass_kg: float) -> None:
    mass_kg = max(mass_kg, TRAIL_N_PER_M * TICK_S * TICK_S)  # a lighter one would swing faster than the ticks
    pull_n = times(TRAIL_N_PER_M, minus(vec(hand.position_m), vec(cursor.trail_m)))
    pull_n = along(pull_n, TRAIL_N_S_PER_M, minus(vec(hand.velocity_m_s), vec(cursor.trail_m_s)))
    put(cursor.trail_m_s, along(vec(cursor.trail_m_s), TICK_S / mass_kg, pull_n))
    put(cursor.trail_m, along(vec(cursor.trail_m), TICK_S, vec(cursor.trail_m_s)))
    put(hand.force_n, along(vec(hand.force_n), -min(TRAIL_FELT, hand.most_n_per_m / TRAIL_N_PER_M), pull_n))
