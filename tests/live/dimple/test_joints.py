"""The constraints, against the laws of motion and against ODE, which is DIMPLE's own engine."""

import ctypes
from ctypes.util import find_library

import numpy as np
import pytest
from patching import Patch, share_of_travel
from pytest import approx

SIZE_M, STEP_S = (0.07, 0.06, 0.05), 0.01
# The numbers of each kind's creation, and its drives. The first body starts at (-0.1, 0, 0).
JOINTS = {
    "ball": ([0, 0, 0], []),
    "hinge": ([0, 0, 0, 0, 1, 2], ["torque"]),
    "hinge2": ([0, 0, 0, 0, 0, 1, 0, 1, 0], ["torque1", "torque2"]),
    "universal": ([0, 0, 0, 0, 0, 1, 0, 1, 0], ["torque1", "torque2"]),
    "slide": ([0, 1, 2], ["force"]),
    "piston": ([0, 0, 0, 0, 0, 1], ["force"]),
}


class Ode:
    def __init__(self):
        if not (name := find_library("ode")):
            pytest.skip("ODE is not installed")
        self._library = ctypes.CDLL(name)
        if not self._library.dCheckConfiguration(b"ODE_double_precision"):
            pytest.skip("this ODE is in single precision")
        self("InitODE")

    def __call__(self, name, *arguments, gives=ctypes.c_void_p):
        function = getattr(self._library, f"d{name}")
        function.restype = gives
        result = function(*(ctypes.c_double(a) if isinstance(a, int | float) else a for a in arguments))
        return ctypes.c_void_p(result) if gives is ctypes.c_void_p else result


def by_ode(kind, places_m, force_n, drive, spring, n_steps):
    ode, numbers, name = Ode(), JOINTS[kind][0], kind.title().replace("Slide", "Slider")
    world, bodies, mass = ode("WorldCreate"), [], ctypes.create_string_buffer(256)
    for place_m in places_m:
        bodies.append(body := ode("BodyCreate", world))
        (
            ode("MassSetBox", mass, 100, *SIZE_M),
            ode("BodySetMass", body, mass),
            ode("BodySetPosition", body, *place_m),
        )
    joint = ode(f"JointCreate{name}", world, None)
    ode("JointAttach", joint, *[*bodies, None][:2])
    setters = {"slide": ["Axis"], "ball": ["Anchor"]}.get(kind) or (
        ["Anchor", "Axis"] if len(numbers) == 6 else ["Anchor", "Axis1", "Axis2"]
    )
    for n, setter in enumerate(setters):
        ode(f"JointSet{name}{setter}", joint, *numbers[3 * n : 3 * n + 3])
    measures = {"ball": [], "hinge": ["Angle"], "slide": ["Position"], "piston": ["Position"]}.get(
        kind, ["Angle1", "Angle2"]
    )
    adder = "Force" if measures == ["Position"] else "Torque" + "s" * (len(measures) - 1)
    ode("BodyAddForce", bodies[0], *force_n)
    # The second of two drives applies the first once more.
    outputs, path = [drive] if len(measures) == 1 else [2 * drive, drive], []
    for _ in range(n_steps):
        if measures:
            ode(f"JointAdd{name}{adder}", joint, *outputs)
        ode("WorldStep", world, STEP_S)
        path.append(
            [ode("BodyGetPosition", body, gives=ctypes.POINTER(ctypes.c_double))[:3] for body in bodies]
        )
        outputs = [
            -spring[0]
            * (kind + m != "hinge2Angle2")
            * ode(f"JointGet{name}{m}", joint, gives=ctypes.c_double)
            - spring[1] * ode(f"JointGet{name}{m}Rate", joint, gives=ctypes.c_double)
            for m in measures
        ]
    return dict(zip("ab", np.swapaxes(path, 0, 1), strict=False))


@pytest.mark.parametrize(
    ("kind", "n_bodies"), [(k, n) for k in JOINTS for n in (1, 2) if (k, n) != ("hinge2", 1)]
)
def test_a_joint_moves_as_it_does_in_ode(kind, n_bodies):
    places_m, force_n = [(-0.1, 0, 0), (0.1, 0.02, 0)][:n_bodies], (0.02, 0.05, 0.03)
    drive, spring = (0.05, (0.05, 0.005)) if kind in ("slide", "piston") else (0.002, (1e-4, 1e-5))
    if (kind, n_bodies) == ("piston", 2):  # ODE's piston force does not keep a pair's angular momentum
        drive, spring = 0, (0, 0)
    wanted, patch = by_ode(kind, places_m, force_n, drive, spring, 300), Patch()
    submit = patch.session.submit
    for name, place_m in zip(wanted, places_m, strict=True):
        submit("/world/prism/create", name, *place_m), submit(f"/world/{name}/size", *SIZE_M)
        submit(f"/world/{name}/position/get", 10)
    submit(f"/world/{kind}/create", "j", "a", "b", *JOINTS[kind][0]), submit("/world/a/force", *force_n)
    for path in JOINTS[kind][1]:
        submit("/world/j/response/spring", *spring), submit(f"/world/j/{path}", drive)
    patch.session.pump(3.0)
    found = {name: np.array(patch.heard(f"/world/{name}/position")) for name in wanted}
    assert share_of_travel(found, wanted) < (0.0002 if n_bodies == 1 else 0.003)  # a driven pair tumbles


def test_a_ball_that_whirls_on_a_joint_keeps_its_speed():
    patch = Patch("/world/sphere/create a -0.1 0 0; /world/ball/create j a world 0 0 0")
    patch.send("/world/a/velocity 0 0.5 0").session.pump(3.0)
    assert patch.get("/world/a/velocity/magnitude") == approx(0.5, rel=0.03)  # after more than two turns


@pytest.mark.parametrize("rate_hz", [30, 100, 1000])
def test_a_sprung_slide_swings_at_its_natural_frequency(rate_hz):
    patch = Patch(
        "/world/sphere/create a; /world/a/mass 2; /world/slide/create j a world 0 0 5", rate_hz=rate_hz
    )
    patch.send(f"/world/j/response/spring {2 * np.pi**2} 0; /world/a/velocity 1 0 {np.pi}").session.pump(0.5)
    assert patch.get("/world/j/position") == approx(1, rel=0.01)
    assert patch.get("/world/a/position")[0] == approx(0, abs=1e-3)


@pytest.mark.parametrize(
    ("joint", "measure"),
    [
        ("hinge/create j a world 0 0 0 0 1 0", "angle"),
        ("universal/create j a world 0 0 0 0 0 1 0 1 0", "angle2"),
    ],
)
def test_a_spring_too_stiff_for_dimple_holds_a_weight_where_it_should(joint, measure):
    patch = Patch(f"/world/prism/create a 0.1 0 0; /world/a/size 0.1 0.1 0.1; /world/{joint}")
    patch.send("/world/j/response/spring 100 5; /world/gravity 0 0 -10").session.pump(1.0)
    assert patch.get(f"/world/j/{measure}") == approx(0.1 * 10 * 0.1 / 100, rel=0.03)


def test_a_stiff_free_spring_keeps_the_pair_s_momentum_and_settles():
    patch = Patch("/world/sphere/create a; /world/sphere/create b 1 0 0; /world/free/create j a b")
    patch.send("/world/j/response/spring 1000 10; /world/a/velocity 0 2 0").session.pump(1.0)
    assert patch.get("/world/a/velocity") == approx([0, 1, 0], abs=1e-3) == patch.get("/world/b/velocity")


def test_two_objects_fixed_together_move_as_one_and_namesakes_both_hold():
    patch = Patch("/world/sphere/create a; /world/sphere/create b 0.1 0 0; /world/sphere/create c 0.2 0 0")
    patch.send("/world/fixed/create j a b; /world/fixed/create j b c; /world/a/velocity 3 0 0", 0.1)
    assert patch.get("/world/c/velocity") == approx([1, 0, 0], abs=1e-3)
    assert not patch.send("/world/j/destroy").session.space.constraints


def test_reading_bodies_in_bulk_agrees_with_asking_for_each_value():
    patch = Patch("/world/prism/create a 1 2 3; /world/a/velocity 4 5 6; /world/a/spin 7 8 9").run(0.05)
    engine = patch.session.space.world.engine
    position_m, rotation, _, velocity_m_s, spin_rad_s = engine.state(0)
    assert engine.read([0])[0] == approx([*position_m, *rotation, *velocity_m_s, *spin_rad_s])
