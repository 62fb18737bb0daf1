"""The addresses of DIMPLE's eight constraints."""

from functools import partial

from busk.core.errors import BuskError
from busk.core.text import printable
from busk.core.units import Vector
from busk.live.dimple.body import Body
from busk.live.dimple.book import Book, ignore, one_of
from busk.live.dimple.space import Space, address_of, place_m
from busk.rigid.joints import Joint, Kind
from busk.rigid.solids import MOST_SOLIDS
from busk.rigid.tuples import ZERO, dot, stretched

# For each kind: whether it is given an anchor, how many axes, and what stays free.
_KINDS: dict[Kind, tuple[bool, int, str]] = {
    "fixed": (False, 0, "Nothing moves. An object that is fixed to the world can still be placed."),
    "free": (False, 0, "Only a spring joins them. Neither may be the world."),
    "ball": (True, 0, "Then an anchor."),
    "hinge": (True, 1, "Then an anchor and an axis."),
    "hinge2": (True, 2, "Then an anchor, an axis on the first, and one on the second."),
    "universal": (True, 2, "Then an anchor, and two axes at right angles."),
    "slide": (False, 1, "Then an axis."),
    "piston": (True, 1, "Then an anchor, and an axis to slide along and turn about."),
}


class Constraint:
    def __init__(self, address: str, kind: Kind, bodies: list[Body], joint: Joint | None) -> None:
        """One that fixes an object to the world has no joint."""
        self.address, self.table, self.bodies, self.joint = address, TABLES[kind], bodies, joint
        self.space, self.subscriptions = bodies[0].space, bodies[0].subscriptions
        self.sent: dict[str, Vector] = {}
        self.offset: float = 0.0
        self.drives = -1, [0.0, 0.0]  # the step in which it was last driven, and how
        for older in self.namesakes():  # both hold, but only the newer one's spring runs
            if older.joint:
                self.space.world.set_spring(older.joint, 0.0, 0.0)
        self.space.constraints[self] = None
        self.space.router.add(self)
        for body in bodies:
            body.constraints.append(self)
            body.is_parked = False
            body.update_fixing()

    @property
    def sprung(self) -> Joint:
        assert self.joint
        return self.joint

    def namesakes(self) -> list["Constraint"]:
        return [
            each for each in self.space.router.things.get(self.address, ()) if isinstance(each, Constraint)
        ]

    def remove(self) -> None:
        if self.joint:
            self.space.world.unjoin(self.joint)
        for body in self.bodies:
            body.constraints.remove(self)
            body.update_fixing()
        self.space.forget(self)
        del self.space.constraints[self]


def _create(kind: Kind, space: Space, name: str, first: str, second: str, *numbers: float) -> None:
    address, has_anchor = address_of(name), _KINDS[kind][0]
    # As in DIMPLE, any name that is not an object's is the world's, and the world always comes second.
    bodies = [space.bodies[each] for each in (first, second) if each in space.bodies and each != "world"]
    if not bodies or first == second or (kind == "free" and len(bodies) < 2):
        cure = "two objects" if kind == "free" else 'two objects, or one and "world"'
        raise BuskError(f'"{printable(first)}" and "{printable(second)}" cannot be joined. Name {cure}.')
    if len(space.constraints) >= MOST_SOLIDS:
        raise BuskError(f"there are {MOST_SOLIDS:,} constraints, which is the limit. Destroy some first.")
    axes = [
        stretched((numbers[i], numbers[i + 1], numbers[i + 2]))
        for i in range(3 * has_anchor, len(numbers), 3)
    ]
    if ZERO in axes or (len(axes) == 2 and abs(dot(*axes)) > 0.9999):
        raise BuskError("an axis is zero, or the two are parallel. Give directions such as 0 0 1 and 0 1 0.")
    anchor_m = place_m(numbers[:3]) if has_anchor else bodies[0].state.center_m
    slots = bodies[0].slot, bodies[1].slot if len(bodies) > 1 else None
    is_pin = kind == "fixed" and slots[1] is None
    Constraint(address, kind, bodies, None if is_pin else space.world.join(kind, slots, anchor_m, axes))


def _drive(axis: int, constraint: Constraint, amount: float) -> None:
    """As in DIMPLE, driving one of two axes applies the other's present value once more."""
    space, step = constraint.space, constraint.subscriptions.steps.count
    amounts = constraint.drives[1] if constraint.drives[0] == step else list(constraint.sprung.outputs)
    amounts[axis], constraint.drives = amount, (step, amounts)
    space.world.drive(constraint.sprung, [each * space.world.step_s for each in amounts])


def _axis(drive: str, measure: str, axis: int = 0) -> Book[Constraint]:
    book, older = Book[Constraint](), Book[Constraint](origin="older")

    def output(constraint: Constraint) -> float:
        return constraint.sprung.outputs[axis]

    book.value(drive, "f", "Acts for one step. Reads what the spring gave.", output, partial(_drive, axis))
    book.value(measure, "f", "From where it was made.", lambda c: c.sprung.coordinates()[axis], ignore)
    older.value(f"/response{drive}", "f", f"As `{drive}`.", output, partial(_drive, axis))
    if not axis:
        older.value("/force/magnitude", "f", "The size of what the spring gave.", lambda c: abs(output(c)))
    return book | older


plain, spring, older, free = (
    Book[Constraint](),
    Book[Constraint](),
    Book[Constraint](origin="older"),
    Book[Constraint](),
)


@plain.command("/destroy", "", "Removes it, and any other of that name.")
def _destroy(constraint: Constraint) -> None:
    for each in constraint.namesakes():
        each.remove()


@spring.command("/response/spring", "ff", "A stiffness k and a damping b: it gives -k q - b dq/dt.")
def _set_spring(constraint: Constraint, stiffness: float, damping: float) -> None:
    constraint.space.world.set_spring(constraint.sprung, stiffness, damping)


spring.value(
    "/response/stiffness",
    "f",
    "k alone.",
    lambda c: c.sprung.stiffness,
    lambda c, k: _set_spring(c, k, c.sprung.damping),
)
spring.value(
    "/response/damping",
    "f",
    "b alone.",
    lambda c: c.sprung.damping,
    lambda c, b: _set_spring(c, c.sprung.stiffness, b),
)
spring.value(
    "/response/offset", "f", "Has no effect.", lambda c: c.offset, lambda c, x: setattr(c, "offset", x)
)


@older.command("/response", "sff", '"spring", k and b.')
def _respond(constraint: Constraint, law: str, stiffness: float, damping: float) -> None:
    one_of(law, ["spring"])
    _set_spring(constraint, stiffness, damping)


for _path in ("/force", "/torque"):
    free.value(_path, "fff", "Has no effect.", lambda c, path=_path: c.sent.get(path, ZERO), ignore)  # type: ignore[misc]

SPRING = spring | older
_CROSS, _SLIDING = (
    _axis("/torque1", "/angle1") | _axis("/torque2", "/angle2", 1),
    _axis("/force", "/position"),
)
OWN: dict[Kind, Book[Constraint]] = {
    "free": free,
    "hinge": _axis("/torque", "/angle"),
    "hinge2": _CROSS,
    "universal": _CROSS,
    "slide": _SLIDING,
    "piston": _SLIDING,
}
TABLES = {kind: plain | SPRING | OWN[kind] if kind in OWN else plain for kind in _KINDS}

BOOK = Book[Space]()
for _kind, (_has_anchor, _n_axes, _meaning) in _KINDS.items():
    _types = "sss" + "fff" * (_has_anchor + _n_axes)
    BOOK.command(f"/world/{_kind}/create", _types, f"A name and two objects. {_meaning}")(
        partial(_create, _kind)
    )
