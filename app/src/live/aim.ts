/** Where in space a pointer means the hand to be. */
import * as THREE from "three";
import type { Instrument } from "./instrument";
import type { LiveScene } from "./scene";
import type { Body } from "./solids";

// Estimates.
const HOVER_RADII = 1.3; // of the cursor, from a solid's surface to its centre
const PRESS_M = 0.003;
const DENT_SHARE = 0.08; // of a sheet's width
const MOST_RADII = 2; // from an instrument's middle
const STEEP = 0.85; // the sine of a camera's slope, past which an upright plane is seen too nearly edge on

/** The hand floats at `lifted`, and the button takes it to `pressed`. */
export interface Aim {
  readonly lifted: THREE.Vector3;
  readonly pressed: THREE.Vector3;
  readonly body?: Body;
}

export function aimAtInstrument(caster: THREE.Raycaster, instrument: Instrument, last?: THREE.Vector3): Aim {
  const { reach, centre, surfaces, root } = instrument;
  const over = (point: THREE.Vector3, up: THREE.Vector3) => ({
    lifted: point.clone().addScaledVector(up, reach.lifted_m),
    pressed: point.clone().addScaledVector(up, reach.pressed_m),
  });
  if (reach.pointer === "surface") {
    const [hit] = caster.intersectObjects(surfaces);
    if (hit) return over(hit.point, new THREE.Vector3(0, 1, 0).transformDirection(hit.object.matrixWorld));
    return afloat(caster.ray.closestPointToPoint(last ?? centre, new THREE.Vector3()));
  }
  const normal = new THREE.Vector3(0, 1, 0);
  if (reach.pointer === "level") centre.y = root.position.y;
  else if (Math.abs(normal.copy(gaze(caster)).y) < STEEP) normal.setY(0).normalize();
  const offset = onPlane(caster, centre, normal).sub(centre);
  return over(offset.clampLength(0, MOST_RADII * reach.radius_m).add(centre), normal);
}

/** Over the solid under the pointer, or else level with `last`. Hovering keeps clear of what is loose. */
export function aimAtSolids(caster: THREE.Raycaster, scene: LiveScene, last: THREE.Vector3): Aim {
  const { solids, cursorRadiusM: radiusM } = scene;
  const hit = solids.hit(caster);
  const aim = hit ? pressing(hit, radiusM) : afloat(facingCamera(caster, last));
  const [ball, entry] = [new THREE.Sphere(), new THREE.Vector3()];
  let clearM = aim.lifted.distanceTo(caster.ray.origin);
  for (const body of solids.bodies.values()) {
    if (body.solid.is_fixed || !body.isPlaced || body === hit?.body) continue;
    ball.center.setFromMatrixPosition(body.matrix).applyMatrix4(solids.root.matrixWorld);
    ball.radius = body.radiusM + 2 * HOVER_RADII * radiusM;
    if (!caster.ray.intersectSphere(ball, entry) || entry.distanceTo(caster.ray.origin) >= clearM) continue;
    clearM = aim.lifted.copy(entry).distanceTo(caster.ray.origin);
  }
  return aim;
}

export function afloat(point: THREE.Vector3): Aim {
  return { lifted: point, pressed: point.clone() };
}

export function facingCamera(caster: THREE.Raycaster, through: THREE.Vector3): THREE.Vector3 {
  return onPlane(caster, through, gaze(caster));
}

function gaze({ camera }: THREE.Raycaster): THREE.Vector3 {
  return (camera as THREE.Camera).getWorldDirection(new THREE.Vector3());
}

function pressing(hit: NonNullable<ReturnType<LiveScene["solids"]["hit"]>>, radiusM: number): Aim {
  const { body, part, point, normal } = hit;
  const depthM = part.shape === "sheet" ? DENT_SHARE * part.size_m[0] : PRESS_M;
  return {
    lifted: point.clone().addScaledVector(normal, HOVER_RADII * radiusM),
    pressed: point.clone().addScaledVector(normal, radiusM - depthM),
    body,
  };
}

/** A ray that misses the plane, as one over the horizon does, gives the nearest point of it instead. */
function onPlane({ ray }: THREE.Raycaster, through: THREE.Vector3, normal: THREE.Vector3): THREE.Vector3 {
  const [plane, point] = [
    new THREE.Plane().setFromNormalAndCoplanarPoint(normal, through),
    new THREE.Vector3(),
  ];
  return ray.intersectPlane(plane, point) ?? plane.projectPoint(ray.at(100, new THREE.Vector3()), point);
}
