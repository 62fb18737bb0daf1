/** The shapes and materials of solids. */
import * as THREE from "three";
import type { MeshAsset, Part, PictureAsset } from "./messages";

const ROUGHNESS = 0.45;
const squares = ruled(16);

/** Each but a mesh is 1 across. */
export function geometryOf({ shape, n_across = 2 }: Part, asset?: MeshAsset): THREE.BufferGeometry {
  if (shape === "box") return faced(new THREE.BoxGeometry());
  if (shape === "sphere") return new THREE.SphereGeometry(0.5, 24, 14).rotateX(Math.PI / 2);
  // Turned over, so that y rises from row to row as it does in a sheet's dents.
  if (!asset) return faced(new THREE.PlaneGeometry(1, 1, n_across - 1, n_across - 1).rotateX(Math.PI));
  const geometry = new THREE.BufferGeometry().setIndex(indicesOf(asset.triangles));
  const points = new THREE.BufferAttribute(asset.vertices_m, 3);
  const around = new THREE.BufferAttribute(new Float32Array(2 * points.count), 2);
  for (let i = 0; i < points.count; i++) {
    const [x, y, z] = [points.getX(i), points.getY(i), points.getZ(i)];
    around.setXY(i, 0.5 + Math.atan2(y, x) / (2 * Math.PI), 0.5 + Math.atan2(z, Math.hypot(x, y)) / Math.PI);
  }
  return geometry.setAttribute("position", points).setAttribute("uv", around);
}

/** Lays a picture on each face as the hand feels it: upright on the sides, and never mirrored for the far ones. */
function faced(geometry: THREE.BufferGeometry): THREE.BufferGeometry {
  const { position, normal, uv } = geometry.attributes as Record<
    "position" | "normal" | "uv",
    THREE.BufferAttribute
  >;
  for (let i = 0; i < uv.count; i++) {
    const across = Math.abs(normal.getX(i)) > 0.5 ? position.getY(i) : position.getX(i);
    const up = Math.abs(normal.getZ(i)) > 0.5 ? position.getY(i) : position.getZ(i);
    uv.setXY(i, 0.5 + across, 0.5 + up);
  }
  return geometry;
}

export function indicesOf({ buffer, byteOffset, length }: Int32Array): THREE.BufferAttribute {
  return new THREE.BufferAttribute(new Uint32Array(buffer, byteOffset, length), 1);
}

export function materialOf({ shape }: Part, map: THREE.Texture | null, grainM: number): THREE.Material {
  const material = new THREE.MeshStandardMaterial({ roughness: ROUGHNESS, map });
  if (shape === "sheet") material.map ??= squares;
  material.flatShading = typeof shape === "number";
  if (shape !== "box" && shape !== "sphere") material.side = THREE.DoubleSide;
  if (grainM > 0) mottle(material, grainM);
  return material;
}

/** The heights in grey at once, and then the picture itself if the browser can read it. */
export function textureOf({ picture, heights, n_columns }: PictureAsset, changed: () => void): THREE.Texture {
  const grey = new ImageData(n_columns, heights.length / n_columns);
  for (let i = 0; i < heights.length; i++) {
    grey.data.fill(90 + 0.65 * (heights[i] as number), 4 * i, 4 * i + 3);
    grey.data[4 * i + 3] = 255;
  }
  const texture = new THREE.Texture<ImageData | ImageBitmap>(grey);
  Object.assign(texture, { colorSpace: THREE.SRGBColorSpace, anisotropy: 4, needsUpdate: true });
  if (picture.length === 0) return texture;
  createImageBitmap(new Blob([picture]), { imageOrientation: "flipY" }).then(
    (image) => {
      texture.dispose(); // its size may differ
      Object.assign(texture, { image, needsUpdate: true });
      changed();
    },
    () => {},
  );
  return texture;
}

/** Lines in both directions, without which a shallow dent is hard to see. */
function ruled(count: number): THREE.Texture {
  const side = 16;
  const isLine = (byte: number) => byte < 4 * side || byte % (4 * side) < 4;
  const pixels = Uint8Array.from({ length: 4 * side * side }, (_, byte) => (isLine(byte) ? 90 : 255));
  const texture = new THREE.DataTexture(pixels, side, side);
  texture.repeat.setScalar(count);
  texture.wrapS = texture.wrapT = THREE.RepeatWrapping;
  [texture.magFilter, texture.minFilter] = [THREE.LinearFilter, THREE.LinearMipmapLinearFilter];
  return Object.assign(texture, { generateMipmaps: true, anisotropy: 4, needsUpdate: true });
}

/** Shows that a surface has a generated texture, and how coarse. These are not the grains that are felt. */
function mottle(material: THREE.Material, grainM: number): void {
  material.customProgramCacheKey = () => "mottled";
  material.onBeforeCompile = (shader) => {
    shader.uniforms.grainM = { value: grainM };
    shader.vertexShader = `uniform float grainM; varying vec3 grains;\n${shader.vertexShader}`.replace(
      "#include <begin_vertex>",
      `$&
      grains = 0.37 + position / grainM
        * vec3(length(instanceMatrix[0]), length(instanceMatrix[1]), length(instanceMatrix[2]));`,
    );
    shader.fragmentShader = `varying vec3 grains;\n${shader.fragmentShader}`.replace(
      "#include <color_fragment>",
      `$&
      float height = 0.0;
      for (int n = 0; n < 8; n++) {
        vec3 corner = vec3(n & 1, (n >> 1) & 1, n >> 2);
        vec3 share = smoothstep(0.0, 1.0, 1.0 - abs(fract(grains) - corner));
        vec3 cell = floor(grains) + corner;
        height += share.x * share.y * share.z * rand(0.013 * cell.xy + 0.171 * cell.z);
      }
      diffuseColor.rgb *= 0.45 + 0.7 * mix(height, 0.5, min(length(fwidth(grains)), 1.0));`,
    );
  };
}
