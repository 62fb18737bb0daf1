"""Users' own elements."""

import numpy as np
import pytest
from scipy.signal import lfilter

from busk import BuskError, Model
from busk.compose.model import network_of
from busk.network.twin import Twin


def variables(equations, names, drive, **defaults):
    """Each named variable over time, of an element whose argument `u` is an input."""
    model = Model(rate_hz=1000)
    model.element("thing", equations + "\nposition = 0", timing="driver", u=None, **defaults)
    thing = model.thing("it", u=model.input("u"))
    for name in names:
        model.pickup(f"out_{name}", getattr(thing, name))
    return Twin(network_of(model)).advance(np.reshape(drive, (-1, 1)).astype(float))


def test_difference_equations_in_any_order_are_a_filter():
    drive = np.random.default_rng(1).normal(size=50)
    heard = variables("y = w + 0.9 * y[-1] - 0.5 * y[-3]\nw = gain * (x - x[-2])\nx = u", "y", drive, gain=2)
    assert heard[:, 0] == pytest.approx(lfilter([2, 0, -2], [1, -0.9, 0, 0.5], drive))


def test_earlier_samples_start_where_they_are_told():
    equations = "f = f[-1] + f[-2]\nf[-1] = first\nf[-2] = 0\ng = g[-2]\ng[-1] = h + 1\nh = u - u[-1]"
    heard = variables(equations, "fgh", [4, 6, 6, 6, 6], first=1)
    assert heard.T.tolist() == [[1, 2, 3, 5, 8], [5] * 5, [4, 2, 0, 0, 0]]


@pytest.mark.parametrize("size", [1, 2, 3, 6])
def test_a_linear_loop_agrees_with_a_direct_solve(size):
    random = np.random.default_rng(size)
    fixed, varying, given = (
        random.normal(size=(size, size)),
        random.normal(size=(size, size)),
        np.arange(size) + 1,
    )
    rows = [
        " + ".join(f"({fixed[i, j]} + {varying[i, j]} * w) * x{j}" for j in range(size)) for i in range(size)
    ]
    equations = "\n".join([*(f"x{i} = {row} + {given[i]}" for i, row in enumerate(rows)), "w = sin(u)"])
    drive = random.normal(size=8)
    solved = [np.linalg.solve(np.eye(size) - fixed - varying * np.sin(u), given) for u in drive]
    assert variables(equations, [f"x{i}" for i in range(size)], drive) == pytest.approx(np.array(solved))


def test_a_loop_is_solved_where_its_first_pivot_is_zero():
    heard = variables("x = u * x + y + 1\ny = if(u > 0, 2 * x, x / 2)", "xy", [1, 0])
    assert heard == pytest.approx(np.array([[-0.5, -1], [2, 1]]))


@pytest.mark.parametrize(
    ("equations", "said"),
    [
        ("x = sin(y)\ny = x + u", r'line 1: "x", "y" need each other.*"x" is not linear'),
        ("x = x * x", '"x" needs itself'),
        ("x = if(x > 0, 1, u)", "not linear"),
        ("x = y + u\ny = x", '"x", "y" need each other.*no single solution'),
        ("x = u * y / 3\ny = 3 * x / u + 1", "no single solution"),
        ("x = k * x + u", r'"it".*"x" needs itself.*Change k'),
        ("x = 1\nx = 2", "line 2.*has an equation already"),
        ("x = u\ny = xx", 'line 2: "xx" is not defined'),
        ("x = x[1]", "not an earlier sample"),
        ("x = x[-101]", "not an earlier sample"),
        ("x = 1\nu = 2", '"u" is given'),
        ("x + 1", "not an equation"),
        ("f(c) = f(c)\nx = f(1)", 'no function "f"'),
        ("f0(c) = sin(c)\n" + "".join(f"f{i + 1}(c) = f{i}(f{i}(c))\n" for i in range(60)), "operations"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_equations_are_refused_by_name(equations, said):
    with pytest.raises(BuskError, match=said):
        variables(equations, "x", [1], k=1)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_a_users_link_moves_as_the_built_in_one_does(dimensions):
    def motion(word):
        model = Model(rate_hz=1000)
        model.element("mine", "force = stiffness_n_per_m * stretch + 0.1 * speed", stiffness_n_per_m=None)
        a = model.mass("a", mass_kg=1, position_m=[0] * dimensions, velocity_m_s=[0.3, -1, 2][:dimensions])
        b = model.mass("b", mass_kg=2, position_m=[1, 2, 3][:dimensions])
        extra = {"damping_n_s_per_m": 0.1} if word == "spring" else {}
        model.add(word, "link", a, b, stiffness_n_per_m=500, **extra)
        model.pickup("x", b.x)
        return Twin(network_of(model)).advance(100)

    assert np.ptp(motion("mine")) > 1e-3
    assert motion("mine") == pytest.approx(motion("spring"), abs=1e-12)


def test_an_implicit_link_can_hold_two_masses_together():
    model = Model(rate_hz=1000)
    model.element("glue", "force = speed / (mobility * dt)", timing="implicit")
    a, b = model.mass("a", mass_kg=1, velocity_m_s=4), model.mass("b", mass_kg=3)
    model.glue("joint", a, b)
    model.pickup("va", a, reads="velocity")
    model.pickup("vb", b, reads="velocity")
    assert Twin(network_of(model)).advance(3) == pytest.approx(np.ones((3, 2)))


def test_an_element_joins_ports_of_different_dimensions():
    model = Model(rate_hz=1000)
    equations = "pull = 50 * (bead.x.position + bead.z.position - shell.position)"
    model.element("lever", equations + "\nshell.force = pull\nbead.z.force = -pull", ports=("bead", "shell"))
    beads = model.group("beads", mass_kg=1, positions_m=[[1, 5], [2, 6]])
    shell = model.ground("shell", position_m=0.5)
    model.pickup("pulls", model.lever("levers", beads, shell).pull)
    model.pickup("felt", shell, reads="force")
    assert Twin(network_of(model)).advance(2).tolist() == [[100, 100]] * 2
    model.lever("backwards", shell, beads[0])
    with pytest.raises(BuskError, match=r'"backwards" takes one coordinate.*beads\[0\]\.y'):
        network_of(model)


def test_a_driver_can_be_a_mass():
    model = Model(rate_hz=1000)
    equations = (
        "velocity = velocity[-1] + force * dt / m\nposition = position[-1] + velocity * dt\nposition[-1] = 1"
    )
    model.element("lump", equations, timing="driver", m=None)
    anchor = model.ground("anchor")
    for point in (model.lump("mine", m=2), model.mass("theirs", mass_kg=2, position_m=1)):
        model.spring(f"to_{point}", anchor, point, stiffness_n_per_m=2000, damping_n_s_per_m=3)
        model.pickup(f"at_{point}", point)
    mine, theirs = Twin(network_of(model)).advance(200).T
    assert mine.min() < -0.5
    assert mine == pytest.approx(theirs)
