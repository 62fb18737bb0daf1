"""A live scene, and all of Python's work for it: messages, rigid bodies and replies."""

from collections import deque
from typing import Any

import numpy as np
import rapier3d as rp

from busk.engine.live.edits import Edit, PutSolid, Step
from busk.engine.live.stage import Stage
from busk.rigid.solids import MOTION, Box, Part, Solid, Sphere

STEP_S = 0.01


class Session:
    def __init__(self, stage: Stage | None = None) -> None:
        self.stage = stage or Stage()
        self._inbox: deque[tuple[str, tuple[Any, ...]]] = deque()
        self._world, self._next_s = rp.PhysicsWorld(gravity=(0, 0, 0)), 0.0
        self._world.integration_parameters.dt = STEP_S
        self._bodies: list[rp.RigidBody] = []

    def submit(self, address: str, *arguments: float | str) -> None:
        """From any thread: handle a message as if it had come over OSC."""
        self._inbox.append((address, arguments))

    def pump(self, now_s: float) -> None:
        """Do all that is due."""
        edits: list[Edit] = []
        while self._inbox:
            address, arguments = self._inbox.popleft()
            if address == "/world/gravity":
                self._world.gravity = rp.Vec3(*arguments)
            elif address == "/world/device/pointer":
                self.stage.loop.mailbox.move(arguments[:3], buttons=int(arguments[3]), smoothing_s=0.03)
            elif address in ("/world/sphere/create", "/world/prism/create"):
                edits.append(self._create("sphere" in address, arguments[0], arguments[1:]))
        while self._next_s <= now_s:
            self._next_s += STEP_S
            self._world.step()
            rows = [
                (slot, tuple(b.translation), (*b.rotation.quaternion[1:], b.rotation.w), tuple(b.linvel), 0)
                for slot, b in enumerate(self._bodies)
            ]
            edits.append(Step(step_s=STEP_S, motions=np.array(rows, MOTION).tobytes()))
        if edits:
            self.stage.apply(*edits)

    def _create(self, is_sphere: bool, name: str, position_m: Any) -> PutSolid:
        collider = rp.Collider.ball(0.01) if is_sphere else rp.Collider.cuboid(0.005, 0.005, 0.005)
        handle = self._world.add_body(rp.RigidBody.dynamic().translation(position_m), [collider])
        self._bodies.append(self._world.rigid_bodies[handle])
        shape = Sphere(radius_m=0.01) if is_sphere else Box(size_m=(0.01, 0.01, 0.01))
        solid = Solid(parts=(Part(shape=shape),), mass_kg=1e-4)
        return PutSolid(slot=len(self._bodies) - 1, name=name, solid=solid)
