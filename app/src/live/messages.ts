/** What the server says and hears: see busk/web/packets.py. Vectors are in busk's axes, with z up. */
import * as THREE from "three";

export const VERSION = 1;
export type Vector = THREE.Vector3Tuple;

export interface Part {
  /** A number is that of an asset. */
  readonly shape: "sphere" | "box" | "sheet" | number;
  readonly size_m: Vector;
  readonly n_across?: number;
  readonly pose: number[];
  readonly color: string;
}

export interface Solid {
  readonly slot: number;
  readonly name: string;
  readonly is_fixed: boolean;
  readonly picture: number | null;
  readonly grain_m: number;
  readonly parts: Part[];
}

export interface MeshAsset {
  readonly vertices_m: Float32Array;
  readonly triangles: Int32Array;
}

export interface PictureAsset {
  readonly picture: Uint8Array<ArrayBuffer>;
  readonly heights: Uint8Array;
  readonly n_columns: number;
}

export interface Reach {
  readonly center_m: Vector;
  readonly radius_m: number;
  readonly pointer: "surface" | "level" | "upright";
  readonly lifted_m: number;
  readonly pressed_m: number;
  readonly hint: string;
  readonly stroke_s: number;
  readonly tipping: [control: string, value: number] | null;
}

export interface FigurePlan {
  readonly material: { color: string; roughness: number; metallic: number; opacity: number };
  readonly radius_m: number;
  readonly lines: Int32Array;
  readonly triangles: Int32Array;
  readonly balls: Int32Array;
}

export interface Drawing {
  readonly glb: Uint8Array<ArrayBuffer>;
  readonly figures: FigurePlan[];
  readonly position_m: Vector;
  readonly reach: Reach;
}

export type Frame = [poses: Float32Array, shares: Float32Array, ...dotsM: Float32Array[]];
export type Parameter = [name: string, value: number, least: number, most: number];

export interface Status {
  readonly device: string;
  readonly takes_pointer: boolean;
  readonly has_force: boolean;
  readonly is_force_waiting: boolean;
  readonly trouble: string;
  readonly held: string;
  readonly grabbed: number;
  readonly streams_sound: boolean;
}

/** Each key is there only if it has changed. The first news of a connection has the version. */
export interface News {
  readonly version?: number;
  readonly status?: Status;
  readonly look?: { position_m: Vector; at_m: Vector; up: Vector };
  readonly cursor?: { position_m: Vector | null; radius_m: number; color: string };
  readonly gone?: number[];
  readonly unused?: number[];
  readonly assets?: [number, MeshAsset | PictureAsset][];
  readonly put?: Solid[];
  readonly moved?: { slots: Int32Array; poses: Float32Array };
  readonly dents?: [slot: number, heightsM: Float32Array][];
  readonly names?: string[];
  readonly drawn?: [name: string, Drawing][];
  readonly posed?: [name: string, Frame][];
  readonly parameters?: [name: string, Parameter[]][];
  readonly rumble?: [heavy: number, light: number];
  /** Left and right in turn, at 48 kHz. It comes by itself. */
  readonly sound?: Float32Array;
}

export type Command =
  | { type: "next" | "leave" }
  | { type: "point"; position_m: Vector; buttons: number }
  | { type: "grab"; slot: number }
  | { type: "hold"; name: string }
  | { type: "set"; name: string; parameter: string; value: number }
  | { type: "force" | "listen"; is_on: boolean };
export type Send = (command: Command) => void;

const ARRAYS = { f4: Float32Array, i4: Int32Array, u1: Uint8Array };

export function unpack(packet: ArrayBuffer): News {
  const length = new DataView(packet).getUint32(0, true);
  return JSON.parse(new TextDecoder().decode(new Uint8Array(packet, 4, length)), (_, value) => {
    if (!value?.$) return value;
    const [kind, first, size] = value.$ as [keyof typeof ARRAYS, number, number];
    return new ARRAYS[kind](packet, 4 + length + first, size);
  });
}

export function yUp([x, y, z]: Vector): THREE.Vector3 {
  return new THREE.Vector3(x, z, -y);
}

export function zUp({ x, y, z }: THREE.Vector3): Vector {
  return [x, -z, y];
}

/** A group whose children are in busk's axes. */
export function zUpGroup(): THREE.Group {
  return new THREE.Group().rotateX(-Math.PI / 2);
}
