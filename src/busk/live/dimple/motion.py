"""The addresses by which any object moves."""

from busk.core.errors import BuskError
from busk.core.units import Vector
from busk.live.dimple import holding
from busk.live.dimple.body import Body
from busk.live.dimple.book import Book, within
from busk.live.dimple.space import place_m
from busk.rigid.rapier import STICKING
from busk.rigid.tuples import ZERO, cross, rotation_of, stretched, times, turned

_FASTEST = 1e4  # m/s and rad/s
dimple, added = Book[Body](), Book[Body](origin="busk")


def _place(body: Body, position_m: Vector) -> None:
    body.space.world.place(body.slot, position_m=place_m(position_m))


def _axes(body: Body) -> list[float]:
    rotation = body.state.rotation
    return [part for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1)) for part in turned(rotation, axis)]


def _turn(body: Body, numbers: list[float]) -> None:
    x = stretched((numbers[0], numbers[1], numbers[2]))
    z = stretched(cross(x, (numbers[3], numbers[4], numbers[5])))
    if z == ZERO:
        raise BuskError(
            "these numbers are no rotation. Send the object's three axes, as in 1 0 0 0 1 0 0 0 1."
        )
    body.space.world.place(body.slot, rotation=rotation_of(x, cross(z, x), z))


def _launch(body: Body, velocity_m_s: Vector | None, spin_rad_s: Vector | None = None) -> None:
    for part in velocity_m_s or spin_rad_s or ():
        within(part, -_FASTEST, _FASTEST)
    body.unpark()
    body.space.world.set_velocity(body.slot, velocity_m_s, spin_rad_s)


def _force(body: Body, force_n: Vector, at_m: Vector | None = None) -> None:
    body.unpark()
    body.force_n = force_n
    body.space.world.kick(body.slot, times(force_n, body.space.world.step_s), at_m)


def _accelerate(body: Body, acceleration_m_s2: Vector) -> None:
    body.space.world.forget_kicks(body.slot)
    _force(body, times(acceleration_m_s2, body.solid.mass_kg))


def _weigh(body: Body, mass_kg: float) -> None:
    body.unpark()
    body.weigh(mass_kg)


dimple.value(
    "/position", "fff", "Moves it at once, and keeps its velocity.", lambda b: b.state.position_m, _place
)
dimple.value("/velocity", "fff", "Of its centre of mass.", lambda b: b.state.velocity_m_s, _launch)
dimple.value(
    "/acceleration",
    "fff",
    "Over the last step. Setting it replaces the next step's force.",
    lambda body: body.space.world.acceleration_m_s2(body.slot),
    _accelerate,
)
dimple.value("/rotation", "f" * 9, "Its x, y and z axes: the matrix, column by column.", _axes, _turn)
dimple.value(
    "/force",
    "fff",
    "Acts at the centre for one step. Reads the last force or push, the cursor's included.",
    lambda body: body.force_n,
    _force,
)
dimple.value("/mass", "f", "Also sets the inertia and the density.", lambda body: body.mass_kg, _weigh)
dimple.value(
    "/density",
    "f",
    "Sets the mass from the present size. It starts at 100.",
    lambda body: body.density_kg_m3,
    lambda body, density: _weigh(body, density * body.bulk.volume_m3),
)


@dimple.command("/push", "ffffff", "A force, then the point of the world at which it acts for one step.")
def _push(body: Body, *numbers: float) -> None:
    _force(body, (numbers[0], numbers[1], numbers[2]), place_m(numbers[3:]))


@dimple.command("/grab", ["", "i"], "Ties it to the cursor by DIMPLE's spring. The number is ignored.")
def _grab(body: Body, _: int = 1) -> None:
    holding.take(body, is_firm=False)


@dimple.command("/destroy", "", "Removes it, with its constraints and subscriptions.")
def destroy(body: Body) -> None:
    if body.space.grab.slot == body.slot:
        holding.let_go(body.space)
    body.remove()


@added.command("/hold", "", "Grips it firmly where the cursor is, in all six degrees of freedom.")
def _hold(body: Body) -> None:
    holding.take(body, is_firm=True)


@added.command("/torque", "fff", "Acts for one step.")
def _twist(body: Body, x: float, y: float, z: float) -> None:
    body.unpark()
    body.space.world.kick(body.slot, ZERO, twist_n_m_s=times((x, y, z), body.space.world.step_s))


added.value(
    "/spin",
    "fff",
    "Its angular velocity.",
    lambda body: body.state.spin_rad_s,
    lambda body, spin_rad_s: _launch(body, None, spin_rad_s),
)
added.value(
    "/contact/friction",
    "f",
    "Against other objects, where the lesser of the two counts. It starts at 1000, so that nothing slides.",
    lambda body: body.friction,
    lambda body, friction: body.set_surface(within(friction, 0, STICKING), body.restitution),
)
added.value(
    "/contact/restitution",
    "f",
    "Its bounce, from 0 to 1. It starts at 0.1, which gives way to the other object's.",
    lambda body: body.restitution,
    lambda body, restitution: body.set_surface(body.friction, within(restitution, 0, 1)),
)

BOOK = dimple | added
