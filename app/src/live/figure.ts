/** A model's moving points: lines as wires, triangles as a sheet, and lone dots as balls. */
import * as THREE from "three";
import type { FigurePlan } from "./messages";
import { indicesOf } from "./surfaces";

const MOST_ROUND_BALLS = 1000; // any more, and each is a few pixels wide
const ALONG = new THREE.Vector3(0, 1, 0);

export class Figure {
  readonly root = new THREE.Group();
  private readonly wires: THREE.InstancedMesh;
  private readonly balls: THREE.InstancedMesh;
  private readonly sheet: THREE.Mesh;

  constructor(private readonly plan: FigurePlan) {
    const { material: look, radius_m, lines, triangles, balls } = plan;
    const { color, roughness, metallic: metalness, opacity } = look;
    const surface = { color, roughness, metalness, opacity, transparent: opacity < 1 };
    const material = new THREE.MeshStandardMaterial(surface);
    const rings = balls.length > MOST_ROUND_BALLS ? 4 : 8;
    const wire = new THREE.CylinderGeometry(radius_m, radius_m, 1, 6, 1, true).translate(0, 0.5, 0);
    this.wires = new THREE.InstancedMesh(wire, material, lines.length / 2);
    this.balls = new THREE.InstancedMesh(
      new THREE.SphereGeometry(radius_m, 2 * rings, rings),
      material,
      balls.length,
    );
    this.sheet = new THREE.Mesh(
      new THREE.BufferGeometry().setIndex(indicesOf(triangles)),
      new THREE.MeshStandardMaterial({ ...surface, flatShading: true, side: THREE.DoubleSide }),
    );
    const meshes = [lines.length && this.wires, balls.length && this.balls, triangles.length && this.sheet];
    for (const mesh of meshes)
      if (mesh)
        this.root.add(Object.assign(mesh, { castShadow: true, receiveShadow: true, frustumCulled: false }));
  }

  follow(dotsM: Float32Array): void {
    const { lines, balls, triangles } = this.plan;
    const [start, span, size] = [new THREE.Vector3(), new THREE.Vector3(), new THREE.Vector3(1, 1, 1)];
    const [turn, matrix] = [new THREE.Quaternion(), new THREE.Matrix4()];
    for (const [n, dot] of balls.entries())
      this.balls.setMatrixAt(n, matrix.setPosition(start.fromArray(dotsM, 3 * dot)));
    for (let n = 0; n < this.wires.count; n++) {
      start.fromArray(dotsM, 3 * (lines[2 * n] as number));
      size.y = span
        .fromArray(dotsM, 3 * (lines[2 * n + 1] as number))
        .sub(start)
        .length();
      this.wires.setMatrixAt(
        n,
        matrix.compose(start, turn.setFromUnitVectors(ALONG, span.normalize()), size),
      );
    }
    this.balls.instanceMatrix.needsUpdate = this.wires.instanceMatrix.needsUpdate = true;
    if (triangles.length === 0) return;
    const points = this.sheet.geometry.getAttribute("position") as THREE.BufferAttribute | undefined;
    if (points) points.set(dotsM).needsUpdate = true;
    else this.sheet.geometry.setAttribute("position", new THREE.BufferAttribute(dotsM.slice(), 3));
  }
}
