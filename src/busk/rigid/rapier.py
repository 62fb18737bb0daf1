"""The one module that knows Rapier. Bodies are known by their slots, and `None` is the world."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import rapier3d as rp

from busk.core.units import Array, Vector
from busk.rigid.mass import slab_m
from busk.rigid.meshes import arrays_of
from busk.rigid.solids import Part, Quaternion, Shape, Sphere, TriangleMesh
from busk.rigid.tuples import UNTURNED, rotation_of, times

AXES = ("LIN_X", "LIN_Y", "LIN_Z", "ANG_X", "ANG_Y", "ANG_Z")  # of a joint's frame
Frame = tuple[Vector, Quaternion]
Pair = tuple[Any, Any]  # two parts, of different bodies
Link = Any  # a joint

# DIMPLE's friction is infinite, and its restitution is fixed.
STICKING, RESTITUTION = 1000.0, 0.1
_TOUCHING_M = 1e-4  # surfaces nearer than this are in contact; Rapier's own 2 cm is for games
_SKIN_M = 5e-4  # of a mesh, since two triangles without thickness have no inside to be pushed out of
_MESH_LOOKS_AHEAD_M = 0.1  # at most, along its path: a mesh that moves has no other guard against tunnelling
_JOINT_ITERATIONS = 120  # more, for bodies with joints, which ODE solves exactly
_JOINT_MENDING = 0.2  # the share of a joint's error that a step takes away: ODE's ERP
_JOINT_HZ = 1e6  # so high that a joint gives nothing under a load
# Where the pinned Rapier keeps a saved body's pose and velocities. Asking for each in turn would take four
# times as long as the step itself. A test compares the two.
_SAVED_BYTES, _SAVED_COLUMNS = 120, np.array([10, 11, 12, 6, 7, 8, 9, 24, 25, 26, 27, 28, 29])
_MANY = 250  # bodies, from which keeping time matters more than the stiffness of a pile
_STILL = 1e-7  # m/s and rad/s. DIMPLE's bodies never sleep, so these do only when they are truly at rest


class State(NamedTuple):
    position_m: Vector
    rotation: Quaternion
    center_m: Vector  # of mass
    velocity_m_s: Vector  # of that centre
    spin_rad_s: Vector


class Touch(NamedTuple):
    place_m: Vector
    normal: Vector  # out of the first
    impulse_n_s: float


class Engine:
    def __init__(self, step_s: float) -> None:
        self._world, self._events = rp.PhysicsWorld(gravity=(0, 0, 0)), rp.ChannelEventCollector()
        self._world.event_handler = self._events  # type: ignore[assignment]
        self._world.set_num_threads(1)
        tuning = self._world.integration_parameters
        # With no substeps, a step is ODE's: the velocity first, then the position with the new velocity.
        tuning.dt, tuning.num_solver_iterations = step_s, 1
        self._n_passes = min(max(round(800 * step_s), 2), 8)  # a short step starts nearer to its answer
        tuning.normalized_prediction_distance = tuning.normalized_allowed_linear_error = _TOUCHING_M
        tuning.normalized_contact_recycle_distance = _TOUCHING_M
        tuning.friction_in_bias_pass = tuning.warmstart_joints = True
        # Rapier's share is h w / (h w + 2 z), for a spring of w rad/s with the damping ratio z.
        damping = math.pi * _JOINT_HZ * step_s * (1 / _JOINT_MENDING - 1)
        self._joint_softness = rp.SpringCoefficients(_JOINT_HZ, damping)
        self._handles: dict[int | None, rp.RigidBodyHandle] = {
            None: self._world.add_body(rp.RigidBody.fixed())
        }
        self._bodies = {slot: self._world.rigid_bodies[handle] for slot, handle in self._handles.items()}
        self._body_slots: dict[rp.RigidBodyHandle, int] = {}
        self.part_slots: dict[Any, int] = {}

    def set_gravity(self, gravity_m_s2: Vector) -> None:
        self._world.gravity = rp.Vec3(*gravity_m_s2)
        self._world.wake_up_all()

    def add(self, slot: int, position_m: Vector) -> None:
        handle = self._world.add_body(
            rp.RigidBody.dynamic().translation(position_m).allow_fast_rotation(True)
        )
        body = self._bodies[slot] = self._world.rigid_bodies[handle]
        activation = body.activation
        activation.linear_threshold = activation.angular_threshold = _STILL
        body.activation, self._handles[slot], self._body_slots[handle] = activation, handle, slot

    def remove(self, slot: int) -> None:
        for part in self._bodies.pop(slot).colliders:
            del self.part_slots[part]
        del self._body_slots[handle := self._handles.pop(slot)]
        self._world.remove_body(handle)

    def set_parts(self, slot: int, parts: Sequence[Part]) -> None:
        """They are made anew, since Rapier sizes its guard against tunnelling only when a part is added."""
        body = self._bodies[slot]
        for old in body.colliders:
            del self.part_slots[old]
            self._world.remove_collider(old)
        for part in parts:
            new = rp.Collider.new(_shape(part.shape)).position(_isometry((part.position_m, part.rotation)))
            new = new.density(0).friction_combine_rule(rp.CoefficientCombineRule.MIN)
            new = new.active_collision_types(rp.ActiveCollisionTypes.all())
            if isinstance(part.shape, TriangleMesh):
                new, body.soft_ccd_prediction = new.contact_skin(_SKIN_M), _MESH_LOOKS_AHEAD_M
            new = new.active_events(rp.ActiveEvents.COLLISION_EVENTS)
            self.part_slots[self._world.add_collider(new, self._handles[slot])] = slot

    def set_surface(self, slot: int, friction: float, restitution: float) -> None:
        """Of two bodies' frictions the lesser counts, and of their restitutions the one that was changed."""
        rules = rp.CoefficientCombineRule
        rule = (
            rules.AVERAGE
            if restitution == RESTITUTION
            else rules.MAX
            if restitution > RESTITUTION
            else rules.MIN
        )
        for collider in map(self._world.colliders.__getitem__, self._bodies[slot].colliders):
            collider.friction, collider.restitution, collider.restitution_combine_rule = (
                friction,
                restitution,
                rule,
            )
        self._bodies[slot].wake_up()

    def set_mass(self, slot: int, mass_kg: float, center_m: Vector, inertia_kg_m2: Array) -> None:
        moments, rotation = inertia_kg_m2.diagonal(), UNTURNED
        if np.count_nonzero(inertia_kg_m2) > 3:
            moments, axes = np.linalg.eigh(inertia_kg_m2)
            rotation = rotation_of(*(axes.T * np.sign(np.linalg.det(axes))).tolist())
        body = self._bodies[slot]
        body.set_additional_mass_properties(rp.MassProperties(center_m, mass_kg, moments.tolist(), rotation))
        body.recompute_mass_properties_from_colliders(self._world.colliders)

    def set_ghost(self, slot: int, is_ghost: bool) -> None:
        for part in self._bodies[slot].colliders:
            self._world.colliders[part].is_enabled = not is_ghost

    def set_fixed(self, slot: int, is_fixed: bool) -> None:
        self._bodies[slot].body_type = rp.RigidBodyType.FIXED if is_fixed else rp.RigidBodyType.DYNAMIC
        self.set_velocity(slot, (0, 0, 0), (0, 0, 0))

    def place(self, slot: int, frame: Frame) -> None:
        self._bodies[slot].position, self._bodies[slot].is_enabled = _isometry(frame), True

    def set_velocity(self, slot: int, velocity_m_s: Vector, spin_rad_s: Vector) -> None:
        body = self._bodies[slot]
        body.linvel, body.angvel = rp.Vec3(*velocity_m_s), rp.Vec3(*spin_rad_s)
        body.wake_up()

    def kick(self, slot: int | None, impulse_n_s: Vector, twist_n_m_s: Vector) -> None:
        """At the centre of mass."""
        self._bodies[slot].apply_impulse(impulse_n_s)
        self._bodies[slot].apply_torque_impulse(twist_n_m_s)

    def state(self, slot: int | None) -> State:
        b = self._bodies[slot]
        places = b.translation.to_tuple(), b.rotation.to_tuple(), b.center_of_mass.to_tuple()
        return State(*places, b.linvel.to_tuple(), b.angvel.to_tuple())

    def read(self, slots: Iterable[int]) -> Array:
        """A row for each: the position, the rotation, the centre of mass's velocity and the spin."""
        saved = b"".join([self._bodies[slot].to_bytes()[:_SAVED_BYTES] for slot in slots])
        return np.frombuffer(saved, "<f4").reshape(-1, _SAVED_BYTES // 4).take(_SAVED_COLUMNS, axis=1)

    def link(self, a: int, b: int | None, locked: Iterable[int], frames: tuple[Frame, Frame]) -> Link:
        """The two frames, one in each body, are held together along and about the `locked` AXES."""
        joint = rp.GenericJoint(rp.JointAxesMask(sum(1 << axis for axis in locked)))
        joint.contacts_enabled, joint.softness = False, self._joint_softness
        self._bodies[a].additional_pgs_iterations = _JOINT_ITERATIONS
        link = self._world.impulse_joints.insert(self._handles[b], self._handles[a], joint)
        self.aim(link, frames)
        return link

    def aim(self, link: Link, frames: tuple[Frame, Frame]) -> None:
        joint = self._world.impulse_joints[link].data
        joint.local_frame2, joint.local_frame1 = map(_isometry, frames)

    def spring(self, link: Link, axis: int, rest: float, stiffness: float, damping: float) -> None:
        """Solved with the joint, and so stable however stiff."""
        joint, named = self._world.impulse_joints[link].data, getattr(rp.JointAxis, AXES[axis])
        joint.set_motor_model(named, rp.MotorModel.FORCE_BASED)
        joint.set_motor(named, rest, 0.0, stiffness, damping)

    def unlink(self, link: Link) -> None:
        self._world.impulse_joints.remove(link)

    def step(self) -> tuple[set[int], set[int]]:
        """Returns the bodies that are awake, and those that were stopped for being no longer finite."""
        n_passes, tuning = self._n_passes, self._world.integration_parameters
        tuning.num_internal_pgs_iterations = n_passes if len(self._bodies) < _MANY else min(n_passes, 4)
        # Taking the mending out of the velocities again calms a pile, but would slow whatever swings.
        tuning.num_internal_stabilization_iterations = 0 if len(self._world.impulse_joints) else 1
        self._world.step()
        awake, lost = self._world.active_bodies(), self._world.quarantine.bodies
        return set(map(self._body_slots.__getitem__, awake)), set(map(self._body_slots.__getitem__, lost))

    def meetings(self) -> list[tuple[bool, Pair]]:
        """The pairs that have begun to touch (True) or ceased to, since this was last asked."""
        return [(e.started, (e.collider1, e.collider2)) for e in self._events.drain_collision_events()]

    def touch(self, pair: Pair) -> Touch | None:
        if (found := self._world.narrow_phase.contact_pair(*pair)) is None:
            return None
        patches = [(points, patch) for patch in found.manifolds if (points := patch.points)]
        if not patches:
            return None
        points, patch = min(patches, key=lambda each: min(point.dist for point in each[0]))
        deepest_m = min(point.dist for point in points)
        near = [point.local_p1.to_tuple() for point in points if point.dist <= deepest_m + _TOUCHING_M]
        middle = [sum(column) / len(near) for column in zip(*near, strict=True)]
        place_m = self._world.colliders[found.collider1].position.transform_point(middle).to_tuple()
        normal = times(patch.data.normal.to_tuple(), 1 if found.collider1 == pair[0] else -1)
        return Touch(place_m, normal, found.total_impulse_magnitude())


def _isometry(frame: Frame) -> rp.Isometry3:
    return rp.Isometry3(*frame)


def _shape(shape: Shape) -> rp.SharedShape:
    if isinstance(shape, Sphere):
        return rp.SharedShape.ball(shape.radius_m)
    if isinstance(shape, TriangleMesh):
        vertices_m, triangles = arrays_of(shape)
        return rp.SharedShape.trimesh(vertices_m, triangles.astype(np.uint32))
    return rp.SharedShape.cuboid(*times(slab_m(shape), 0.5))
