"""Touch with the real rigid bodies, driven by messages."""

import numpy as np
import pytest
from feeling import line, stay
from pytest import approx

from busk.live.session import Session

TABLE = (
    ("/world/prism/create", "table", 0, 0, -0.05),
    ("/world/table/size", 2, 2, 0.1),
    ("/world/fixed/create", "legs", "table", "world"),
    ("/world/gravity", 0, 0, -9.81),
)


def play(session, *paths_m, then=()):
    loop, first = session.stage.loop, session.stage.loop.tick
    for at_m in np.concatenate(paths_m):
        loop.mailbox.move(at_m)
        session.simulate(0.001)
    for message in then:
        session.submit(*message)
    assert not loop.n_faults
    return loop.since(loop.works.journal, first)["force_n"]


def motion_of(session, name):
    solids = session.stage.solids
    return next(solids.motions[slot] for slot, edit in solids.put.items() if edit.name == name)


@pytest.mark.parametrize("rate_hz", [30, 100, 1000])
def test_a_cube_of_a_tenth_of_a_gram_is_nudged_away(rate_hz):
    session = Session(rate_hz=rate_hz)
    play(session, stay((-0.03, 0, 0), 1), then=[("/world/prism/create", "cube", 0, 0.001, 0)])
    forces = play(session, line((-0.03, 0, 0), (0.03, 0, 0), 300))
    assert 0.1 < np.linalg.norm(motion_of(session, "cube")["velocity_m_s"]) < 0.5
    assert np.abs(forces).max() < 0.3


@pytest.mark.parametrize("rate_hz", [30, 100, 1000])
def test_a_held_block_is_carried_pressed_on_a_table_and_dragged(rate_hz):
    session, start_m, pressed_m = Session(rate_hz=rate_hz), (0, 0, 0.02), (0, 0, 0.0155)
    block = (
        ("/world/prism/create", "block", *start_m),
        ("/world/block/size", 0.1, 0.04, 0.04),
        ("/world/block/mass", 0.05),
    )
    play(
        session,
        stay((0, 0, 1), 1),
        then=[*TABLE, *block, ("/world/table/friction/dynamic", 0.4), ("/world/table/material", "wood")],
    )
    play(session, stay((0, 0, 1), 100), then=[("/world/device/leave",)])
    session.simulate(0.002)
    session.submit("/world/block/hold")
    play(session, stay(start_m, 50), line(start_m, (0, 0, 0.15), 200))
    assert play(session, stay((0, 0, 0.15), 40_000 // rate_hz + 200))[-100:].mean(axis=0) == approx(
        [0, 0, -0.49], abs=0.05
    )
    play(session, line((0, 0, 0.15), pressed_m, 700), stay(pressed_m, 300))
    first = session.stage.loop.tick
    forces = play(session, line(pressed_m, (0.1, 0, 0.0155), 1000))
    assert forces[-300:].mean(axis=0) == approx([-2, 0, 5 - 0.49], abs=0.5)
    assert motion_of(session, "block")["position_m"] == approx([0.1, 0, 0.02], abs=0.015)
    assert session.stage.loop.since(session.stage.loop.works.channels, first + 500).std() > 1e-5


def test_a_ball_that_lands_on_a_sheet_dents_it_by_its_weight():
    session = Session()
    ball = ("/world/sphere/create", "ball", 0, 0, 0.03), ("/world/ball/mass", 0.1)
    play(session, stay((1, 1, 1), 1), then=[("/world/sheet/create", "skin", 0, 0, 0), *ball, TABLE[-1]])
    session.simulate(1.5)
    (dents_m,) = session.stage.solids.dents_m().values()
    assert dents_m.min() == approx(-0.981 / 300, rel=0.1)
