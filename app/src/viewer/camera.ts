/** A camera that glides to a set view and follows its subject, until the user takes hold of it. */
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { frame } from "./framing";
import type { Shown } from "./shown";
import { offsetOf, subjectOf, type View } from "./views";

const FOV_DEG = 34;
const NEAR_M = 0.04;
const GLIDE_S = 0.14; // time constants
const FOLLOW_S = 0.9; // slow enough to ignore single strokes
const ARRIVED_M = 0.001;
const FAR_M = 400;

export class CameraRig {
  readonly camera = new THREE.PerspectiveCamera(FOV_DEG, 1, NEAR_M, FAR_M);
  /** The view that is held, or null once the user has moved the camera. */
  view: View | null = null;
  private readonly orbit: OrbitControls;
  private readonly subject = new THREE.Vector3();
  private scale = 1;
  private fovDeg = FOV_DEG;
  private size = { width: 1, height: 1, covered: 0, aside: 0 };

  constructor(
    canvas: HTMLCanvasElement,
    private readonly changed: () => void,
  ) {
    this.orbit = new OrbitControls(this.camera, canvas);
    this.orbit.addEventListener("start", () => this.release());
    this.orbit.addEventListener("change", changed);
  }

  /** The point looked at. */
  get target(): THREE.Vector3 {
    return this.orbit.target;
  }

  /** Leaves the left button and a single finger to something else. The right button and two fingers then orbit. */
  lendPointer(isLent: boolean): void {
    const { ROTATE, DOLLY, PAN } = THREE.MOUSE;
    this.orbit.mouseButtons = isLent
      ? { MIDDLE: PAN, RIGHT: ROTATE }
      : { LEFT: ROTATE, MIDDLE: DOLLY, RIGHT: PAN };
    this.orbit.touches = isLent
      ? { TWO: THREE.TOUCH.DOLLY_ROTATE }
      : { ONE: THREE.TOUCH.ROTATE, TWO: THREE.TOUCH.DOLLY_PAN };
  }

  /** Sets how near and how far it goes, for a scene this many times a drummer's size. */
  suit(scale: number, hasFloor: boolean): void {
    this.orbit.maxPolarAngle = (hasFloor ? 0.56 : 1) * Math.PI;
    this.scale = scale;
    this.orbit.minDistance = 0.12 * scale;
    this.orbit.maxDistance = 150 * scale;
    this.camera.far = FAR_M * scale;
  }

  /** Controls hide the bottom `covered` and the right `aside`; the picture centres on what is left. */
  resize(width: number, height: number, covered: number, aside: number): void {
    this.size = { width, height, covered, aside };
    this.project();
  }

  /** Moves round the point looked at, and towards it if `zoom` is under 1. */
  nudge(yawRad: number, pitchRad: number, zoom = 1): void {
    this.release();
    const offset = new THREE.Spherical().setFromVector3(this.camera.position.sub(this.orbit.target));
    offset.set(offset.radius * zoom, offset.phi - pitchRad, offset.theta + yawRad).makeSafe();
    this.camera.position.setFromSpherical(offset).add(this.orbit.target);
    this.orbit.update();
  }

  /** Moves towards the view for this long (Infinity jumps there), and says whether it has further to go. */
  advance(shown: Shown, elapsedS: number, isPlaying: boolean): boolean {
    const view = this.view;
    if (!view) return false;
    this.subject.lerp(subjectOf(view, shown), isPlaying ? 1 - Math.exp(-elapsedS / FOLLOW_S) : 1);
    const target = offsetOf(view, shown, view.atM ?? [0, 0, 0]).add(this.subject);
    const from = offsetOf(view, shown, view.fromM);
    if (view.subject.length === 0) {
      const { middle, distanceM } = frame(view.outline ?? shown.outline, from, this.halfSlopes);
      target.copy(middle);
      from.setLength(distanceM).add(middle).sub(this.subject);
    }
    const position = from.add(this.subject);

    const share = 1 - Math.exp(-elapsedS / GLIDE_S);
    this.orbit.target.lerp(target, share);
    this.camera.position.lerp(position, share);
    this.camera.up.copy(offsetOf(view, shown, view.up ?? [0, 0, 1]));
    this.camera.lookAt(this.orbit.target);
    this.fovDeg += share * ((view.fovDeg ?? FOV_DEG) - this.fovDeg);
    this.camera.near = view.nearM ?? NEAR_M * this.scale;
    this.project();
    return (
      this.camera.position.distanceTo(position) + this.orbit.target.distanceTo(target) >
      ARRIVED_M * this.scale
    );
  }

  /** Picks up the subject where it is, rather than following it from where the last one was. */
  aim(view: View, shown: Shown): void {
    this.view = view;
    this.subject.copy(subjectOf(view, shown));
  }

  private release(): void {
    this.view = null;
    this.camera.up.copy(THREE.Object3D.DEFAULT_UP);
    this.changed();
  }

  /** The field of view is that of the shorter side, so that an upright phone sees as much as a desktop. */
  private project(): void {
    const { width, height, covered, aside } = this.size;
    const slope = (Math.tan(THREE.MathUtils.degToRad(this.fovDeg / 2)) * (height + covered)) / this.shortSide;
    this.camera.fov = 2 * THREE.MathUtils.radToDeg(Math.atan(slope));
    this.camera.setViewOffset(width + aside, height + covered, aside, covered, width, height);
  }

  private get shortSide(): number {
    return Math.max(1, Math.min(this.size.width - this.size.aside, this.size.height - this.size.covered));
  }

  /** The tangents of half the angles that the uncovered picture spans, less a margin. */
  private get halfSlopes(): THREE.Vector2 {
    const { width, height, covered, aside } = this.size;
    const perPixel = (0.9 * Math.tan(THREE.MathUtils.degToRad(FOV_DEG / 2))) / this.shortSide;
    return new THREE.Vector2(width - aside, Math.max(1, height - covered)).multiplyScalar(perPixel);
  }
}
