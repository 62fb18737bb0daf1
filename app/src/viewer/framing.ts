/** Where a camera must be for some points to fill its picture. */
import * as THREE from "three";

/**
 * For a camera in the direction `from`: the point to look at, and from how far.
 *
 * Each side of the frustum is a plane of known slope, which slides inwards until it touches a point.
 * Opposite sides meet where the camera would be, and the further of the two meetings fits everything.
 */
export function frame(points: readonly THREE.Vector3[], from: THREE.Vector3, halfSlopes: THREE.Vector2) {
  const toWorld = new THREE.Matrix4().lookAt(from, new THREE.Vector3(), THREE.Object3D.DEFAULT_UP);
  const toCamera = toWorld.clone().transpose();
  const sides = new THREE.Box2();
  const seen = new THREE.Vector3();
  const corner = new THREE.Vector2();
  let depthM = 0;
  for (const point of points) {
    const { x, y, z } = seen.copy(point).applyMatrix4(toCamera);
    sides.max.max(corner.set(x, y).addScaledVector(halfSlopes, z));
    sides.min.min(corner.set(x, y).addScaledVector(halfSlopes, -z));
    depthM += z / points.length;
  }
  const { x, y } = corner.addVectors(sides.min, sides.max).divideScalar(2);
  const meetingsM = sides.max.sub(sides.min).divide(halfSlopes).divideScalar(2);
  return {
    middle: new THREE.Vector3(x, y, depthM).applyMatrix4(toWorld),
    distanceM: Math.max(meetingsM.x, meetingsM.y) - depthM,
  };
}
