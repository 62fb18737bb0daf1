/** A GLB that busk wrote: its players and pieces, which can be posed at any time of its animation. */
import * as THREE from "three";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export class Take {
  readonly root: THREE.Object3D;
  /** The first player's frame, on the floor under the throne. */
  readonly station: THREE.Object3D;
  /** A scattering of points on the players and their pieces, for framing them, and the box round those. */
  readonly outline: THREE.Vector3[] = [];
  readonly bounds = new THREE.Box3();
  private readonly tracks: { at: THREE.Interpolant; value: THREE.Vector3 | THREE.Quaternion }[];

  static async parse(glb: ArrayBuffer): Promise<Take> {
    return new Take(await new GLTFLoader().parseAsync(glb, ""));
  }

  private constructor(gltf: GLTF) {
    this.root = gltf.scene;
    this.station = this.root.children.find((node) => "player" in node.userData) ?? this.root;
    this.tracks = (gltf.animations[0]?.tracks ?? []).map((track) => bind(track, this.root));
    this.root.updateMatrixWorld(true);
    this.root.traverse((node) => {
      if (!(node instanceof THREE.Mesh)) return;
      const isRug = node.material.name === "wool";
      node.receiveShadow = true;
      node.castShadow = !isRug;
      node.frustumCulled = !(node instanceof THREE.SkinnedMesh); // its bounds are those of one pose
      if (!isRug) this.outline.push(...scatter(node));
    });
    this.bounds.setFromPoints(this.outline);
  }

  get isMirrored(): boolean {
    return this.station.userData.mirrored === true;
  }

  pose(timeS: number): void {
    for (const { at, value } of this.tracks) value.fromArray(at.evaluate(timeS));
  }

  dispose(): void {
    this.root.removeFromParent();
    this.root.traverse((node) => {
      if (node instanceof THREE.SkinnedMesh) node.skeleton.dispose();
      if (node instanceof THREE.Mesh)
        for (const resource of [node.geometry, node.material]) resource.dispose();
    });
  }

  /** Where one of the first player's nodes is now, such as `hand_R` or `tip_LH`. */
  locate(name: string): THREE.Vector3 {
    const wanted = `${this.station.userData.prefix ?? ""}${name}`;
    let found = this.station;
    this.root.traverse((node) => {
      if (node.userData.name === wanted) found = node; // the loader strips some characters from `name` itself
    });
    return found.getWorldPosition(new THREE.Vector3());
  }
}

/** Sampling the tracks directly, with no mixer, makes the pose a function of the time and of nothing else. */
function bind(track: THREE.KeyframeTrack, root: THREE.Object3D) {
  const { nodeName, propertyName } = THREE.PropertyBinding.parseTrackName(track.name);
  const node = THREE.PropertyBinding.findNode(root, nodeName) as THREE.Object3D;
  return {
    at: track.InterpolantFactoryMethodLinear(new Float32Array(track.getValueSize())),
    value: node[propertyName as "position" | "quaternion" | "scale"],
  };
}

function scatter(mesh: THREE.Mesh): THREE.Vector3[] {
  const stride = 23; // a prime, so that it does not fall in step with the sides of a turned part
  const length = Math.ceil(mesh.geometry.getAttribute("position").count / stride);
  return Array.from({ length }, (_, i) =>
    mesh.getVertexPosition(i * stride, new THREE.Vector3()).applyMatrix4(mesh.matrixWorld),
  );
}
