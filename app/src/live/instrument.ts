/** An instrument, with its musician if it has one: see busk/web/puppets.py. */
import * as THREE from "three";
import { Take } from "../viewer/take";
import { Figure } from "./figure";
import { type Drawing, type Frame, type Reach, yUp, zUpGroup } from "./messages";
import { cornersOf } from "./solids";

export class Instrument {
  readonly root: THREE.Object3D;
  readonly reach: Reach;
  readonly outline: THREE.Vector3[];
  /** Where the faces that can be struck are at rest, so that a pointer does not chase a swinging cymbal. */
  readonly surfaces: THREE.Mesh[] = [];
  private readonly posed: THREE.Object3D[] = [];
  private readonly figures: Figure[];

  static async parse(drawing: Drawing): Promise<Instrument> {
    return new Instrument(await Take.parse(drawing.glb.slice().buffer), drawing);
  }

  private constructor(
    private readonly take: Take,
    { figures, position_m, reach }: Drawing,
  ) {
    this.root = take.root;
    this.reach = reach;
    this.root.position.copy(yUp(position_m));
    this.root.updateMatrixWorld(true);
    const still = new THREE.Box3();
    this.root.traverse((node) => {
      const { posed, surface, is_hidden } = node.userData;
      if (posed !== undefined) this.posed[posed] = node;
      if (surface) node.traverse((part) => part instanceof THREE.Mesh && this.surfaces.push(standIn(part)));
      if (is_hidden) node.visible = false;
      if (node.name === "still") still.setFromObject(node);
    });
    this.outline =
      reach.pointer === "surface" ? this.outlineOfPieces() : still.isEmpty() ? [] : cornersOf(still);
    if (this.outline.length === 0) this.outline = this.reachOutline;
    this.figures = figures.map((plan) => new Figure(plan));
    this.root.add(this.figures.reduce((group, { root }) => group.add(root), zUpGroup()));
  }

  get centre(): THREE.Vector3 {
    return yUp(this.reach.center_m).add(this.root.position);
  }

  /** The ends of the ball within which the hand works. */
  get reachOutline(): THREE.Vector3[] {
    const { radius_m: radiusM, pointer } = this.reach;
    if (pointer === "surface") {
      const ball = new THREE.Sphere(this.centre, radiusM);
      const boxes = this.surfaces.map((mesh) => new THREE.Box3().setFromBufferAttribute(pointsOf(mesh)));
      const corners = boxes.flatMap((box, n) =>
        cornersOf(box).map((corner) => corner.applyMatrix4((this.surfaces[n] as THREE.Mesh).matrixWorld)),
      );
      return corners.map((corner) => ball.clampPoint(corner, new THREE.Vector3()));
    }
    const sizes = new THREE.Vector3(2, pointer === "level" ? 0 : 1.5, pointer === "level" ? 1.5 : 0);
    return cornersOf(new THREE.Box3().setFromCenterAndSize(this.centre, sizes.multiplyScalar(radiusM)));
  }

  follow([poses, shares, ...dotsM]: Frame): void {
    this.take.drive((node) => shares[node.userData.driven]);
    for (const [n, node] of this.posed.entries()) {
      const [x = 0, y = 0, z = 0, i = 0, j = 0, k = 0, w = 0] = poses.subarray(7 * n, 7 * n + 7);
      node.visible = Boolean(i || j || k || w);
      node.quaternion.set(i, k, -j, w).normalize();
      if (node.userData.driven === undefined) node.position.set(x, z, -y);
    }
    for (const [n, figure] of this.figures.entries()) figure.follow(dotsM[n] as Float32Array);
  }

  dispose(): void {
    this.take.dispose();
  }

  /** The held tool is at the origin until it is posed, and is left out. */
  private outlineOfPieces(): THREE.Vector3[] {
    const points = this.take.outline.filter(({ y }) => y >= 0);
    return points.map((point) => point.clone().add(this.root.position));
  }
}

function pointsOf(mesh: THREE.Mesh): THREE.BufferAttribute {
  return mesh.geometry.getAttribute("position") as THREE.BufferAttribute;
}

function standIn({ geometry, matrixWorld }: THREE.Mesh): THREE.Mesh {
  const mesh = new THREE.Mesh(geometry);
  mesh.matrixWorld.copy(matrixWorld);
  return mesh;
}
