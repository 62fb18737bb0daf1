/** The free objects. All parts of one shape and surface are drawn in one call. */
import * as THREE from "three";
import { type MeshAsset, type News, type Part, type PictureAsset, type Solid, zUpGroup } from "./messages";
import { geometryOf, materialOf, textureOf } from "./surfaces";

const NOWHERE = new THREE.Matrix4().makeScale(0, 0, 0);
const LOST_M = 5; // one that has fallen this far is not framed

export interface Body {
  readonly solid: Solid;
  readonly matrix: THREE.Matrix4;
  isPlaced: boolean;
  /** Of a ball about its origin that holds it all. */
  radiusM: number;
  members: Member[];
}

interface Member {
  readonly body: Body;
  readonly part: Part;
  readonly local: THREE.Matrix4;
  readonly batch: Batch;
  readonly index: number;
}

interface Batch {
  mesh: THREE.InstancedMesh<THREE.BufferGeometry, THREE.Material>;
  members: Member[];
}

export class Solids {
  readonly root = zUpGroup();
  readonly bodies = new Map<number, Body>();
  private readonly batches = new Map<string, Batch>();
  private readonly meshes = new Map<number, MeshAsset>();
  private readonly pictures = new Map<number, { map: THREE.Texture; isGrey: boolean }>();

  constructor(private readonly changed: () => void) {}

  /** Says whether any came, went or was first placed. */
  hear({ gone = [], unused = [], assets = [], put = [], moved, dents = [] }: News): boolean {
    for (const [number, asset] of assets) this.keep(number, asset);
    for (const slot of gone) this.bodies.delete(slot);
    for (const solid of put)
      this.bodies.set(solid.slot, {
        solid,
        matrix: NOWHERE.clone(),
        isPlaced: false,
        radiusM: 0,
        members: [],
      });
    let hasChanged = gone.length + put.length > 0;
    if (hasChanged) this.regroup();
    for (const number of unused) this.forget(number);
    for (const [n, slot] of moved?.slots.entries() ?? []) {
      const body = this.bodies.get(slot);
      if (!body || !moved) continue;
      hasChanged ||= !body.isPlaced;
      body.isPlaced = moved.poses.subarray(7 * n + 3, 7 * n + 7).some(Boolean);
      body.isPlaced ? compose(body.matrix, moved.poses, 7 * n) : body.matrix.copy(NOWHERE);
      for (const member of body.members) place(member);
    }
    for (const [slot, heightsM] of dents) this.dent(slot, heightsM);
    return hasChanged;
  }

  clear(): void {
    this.hear({ gone: [...this.bodies.keys()], unused: [...this.meshes.keys(), ...this.pictures.keys()] });
  }

  /** The nearest that a ray meets, with its normal there facing the ray. */
  hit(caster: THREE.Raycaster) {
    const batches = [...this.batches.values()];
    const [hit] = caster.intersectObjects(batches.map(({ mesh }) => mesh));
    const member = batches.find(({ mesh }) => mesh === hit?.object)?.members[hit?.instanceId ?? 0];
    if (!hit?.face || !member) return null;
    const toWorld = this.root.matrixWorld.clone().multiply(member.body.matrix).multiply(member.local);
    const normal = hit.face.normal.clone().applyNormalMatrix(new THREE.Matrix3().getNormalMatrix(toWorld));
    if (normal.dot(caster.ray.direction) > 0) normal.negate();
    return { body: member.body, part: member.part, point: hit.point, distanceM: hit.distance, normal };
  }

  /** The corners of a box round them all, or none. */
  outline(): THREE.Vector3[] {
    const [all, own, matrix] = [new THREE.Box3(), new THREE.Box3(), new THREE.Matrix4()];
    for (const { mesh, members } of this.batches.values())
      for (const { body, local } of members) {
        own.copy(mesh.geometry.boundingBox as THREE.Box3);
        own.applyMatrix4(matrix.multiplyMatrices(body.matrix, local));
        if (body.isPlaced && own.distanceToPoint(this.root.position) < LOST_M) all.union(own);
      }
    this.root.updateMatrixWorld();
    return all.isEmpty() ? [] : cornersOf(all.applyMatrix4(this.root.matrixWorld));
  }

  private keep(number: number, asset: MeshAsset | PictureAsset): void {
    if ("triangles" in asset) this.meshes.set(number, asset);
    else this.pictures.set(number, { map: textureOf(asset, this.changed), isGrey: !asset.picture.length });
  }

  private forget(number: number): void {
    this.pictures.get(number)?.map.dispose();
    this.pictures.delete(number);
    this.meshes.delete(number);
  }

  private regroup(): void {
    for (const batch of this.batches.values()) batch.members = [];
    for (const body of this.bodies.values())
      body.members = body.solid.parts.map((part, n) => this.enrol(body, part, n));
    for (const [key, batch] of this.batches) {
      if (batch.members.length > 0) this.fill(batch);
      else {
        for (const resource of [batch.mesh.removeFromParent(), batch.mesh.geometry, batch.mesh.material])
          resource.dispose();
        this.batches.delete(key);
      }
    }
  }

  private enrol(body: Body, part: Part, n: number): Member {
    const { slot, picture, grain_m } = body.solid;
    const key = [part.shape, picture, grain_m, part.shape === "sheet" && [slot, n, part.n_across]].join();
    const batch = this.batches.get(key) ?? this.newBatch(body.solid, part);
    this.batches.set(key, batch);
    const local = compose(new THREE.Matrix4(), part.pose, 0).scale(new THREE.Vector3(...part.size_m));
    const box = (batch.mesh.geometry.boundingBox as THREE.Box3).clone().applyMatrix4(local);
    const cornerM = box.max.max(box.min.negate()).length();
    body.radiusM = Math.max(body.radiusM, part.shape === "sphere" ? cornerM / Math.sqrt(3) : cornerM);
    const member = { body, part, local, batch, index: batch.members.length };
    batch.members.push(member);
    return member;
  }

  private newBatch({ picture, grain_m }: Solid, part: Part): Batch {
    const geometry = geometryOf(part, this.meshes.get(part.shape as number));
    geometry.computeBoundingBox();
    const material = materialOf(part, this.pictures.get(picture ?? -1)?.map ?? null, grain_m);
    return { mesh: new THREE.InstancedMesh(geometry, material, 0), members: [] };
  }

  private fill(batch: Batch): void {
    const { geometry, material, instanceMatrix } = batch.mesh;
    if (instanceMatrix.count < batch.members.length) {
      batch.mesh.removeFromParent().dispose();
      batch.mesh = new THREE.InstancedMesh(geometry, material, 2 * batch.members.length);
      this.root.add(
        Object.assign(batch.mesh, { castShadow: true, receiveShadow: true, frustumCulled: false }),
      );
      batch.mesh.boundingSphere = new THREE.Sphere(undefined, Infinity); // each instance has its own
    }
    const colour = new THREE.Color();
    batch.mesh.count = batch.members.length;
    for (const member of batch.members) {
      const hasOwnColours = this.pictures.get(member.body.solid.picture ?? -1)?.isGrey === false;
      batch.mesh.setColorAt(member.index, colour.set(hasOwnColours ? "white" : member.part.color));
      place(member);
    }
    (batch.mesh.instanceColor as THREE.BufferAttribute).needsUpdate = true;
  }

  private dent(slot: number, heightsM: Float32Array): void {
    const geometry = this.bodies.get(slot)?.members.find(({ part }) => part.shape === "sheet")?.batch
      .mesh.geometry;
    const points = geometry?.getAttribute("position");
    if (points?.count !== heightsM.length) return;
    for (const [i, heightM] of heightsM.entries()) points.setZ(i, heightM);
    points.needsUpdate = true;
    geometry?.computeVertexNormals();
  }
}

const [position, rotation, product] = [new THREE.Vector3(), new THREE.Quaternion(), new THREE.Matrix4()];

function compose(matrix: THREE.Matrix4, poses: ArrayLike<number>, at: number): THREE.Matrix4 {
  rotation.fromArray(poses as number[], at + 3);
  return matrix.makeRotationFromQuaternion(rotation).setPosition(position.fromArray(poses, at));
}

function place({ body, local, batch, index }: Member): void {
  batch.mesh.setMatrixAt(index, product.multiplyMatrices(body.matrix, local));
  batch.mesh.instanceMatrix.needsUpdate = true;
}

export function cornersOf({ min, max }: THREE.Box3): THREE.Vector3[] {
  return [min.x, max.x].flatMap((x) =>
    [min.y, max.y].flatMap((y) => [min.z, max.z].map((z) => new THREE.Vector3(x, y, z))),
  );
}
