/** The mouse or one finger as the hand. */
import * as THREE from "three";
import type { CameraRig } from "../viewer/camera";
import { type Aim, afloat, aimAtInstrument, aimAtSolids, facingCamera } from "./aim";
import { Hand } from "./hand";
import type { Instrument } from "./instrument";
import type { Send, Status } from "./messages";
import type { LiveScene } from "./scene";

const LEAP_M = 0.08; // in depth: the pointer has gone over an edge
const TIPPING_M = 0.02; // of travel, before a tipped tool changes sides

export class Pointer {
  status: Status | null = null;
  private isOn = true;
  private readonly hand: Hand;
  private readonly caster = new THREE.Raycaster();
  private readonly fingers = new Set<number>();
  private aim: Aim | null = null;
  private isPressed = false;
  /** While it pushes something loose, the hand keeps the depth at which it met it. */
  private shove: THREE.Vector3 | null = null;
  private tipping = { side: 0, fromM: 0 };

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly rig: CameraRig,
    private readonly scene: LiveScene,
    private readonly send: Send,
  ) {
    this.hand = new Hand(send);
    canvas.addEventListener("pointerdown", (event) => this.press(event));
    canvas.addEventListener("pointermove", (event) => this.plays(event) && this.follow(event));
    for (const type of ["pointerup", "pointercancel"] as const)
      canvas.addEventListener(type, (event) => this.release(event));
    canvas.addEventListener("pointerleave", ({ pointerType }) => {
      if (pointerType === "mouse" && !this.instrument && !this.isGrabbing) this.hand.leave();
    });
    canvas.addEventListener("dblclick", () => this.toggleGrab());
  }

  /** While it is off, or a haptic device is the hand, dragging looks around. */
  enable(isOn = this.isOn): void {
    this.isOn = isOn;
    this.rig.lendPointer(this.isHand);
    this.canvas.dataset.role = this.isHand ? "hand" : "camera";
  }

  toggleGrab(): void {
    if (!this.isHand) return;
    const body = this.aim?.body;
    if (this.isGrabbing) this.send({ type: "grab", slot: -1 });
    else if (body && !body.solid.is_fixed) this.send({ type: "grab", slot: body.solid.slot });
  }

  private get isHand(): boolean {
    return this.isOn && this.status?.takes_pointer === true;
  }

  private get isGrabbing(): boolean {
    return (this.status?.grabbed ?? -1) >= 0;
  }

  private get instrument(): Instrument | undefined {
    return this.scene.instruments.get(this.status?.held ?? "");
  }

  private plays({ buttons, isPrimary }: PointerEvent): boolean {
    return this.isHand && isPrimary && buttons <= 1 && this.fingers.size <= 1;
  }

  private press(event: PointerEvent): void {
    this.fingers.add(event.pointerId);
    if (!this.plays(event)) {
      this.lift();
      return;
    }
    this.canvas.setPointerCapture(event.pointerId);
    // A finger lands anywhere, and must not drag a bow or a stick there from where it last was.
    if (event.pointerType !== "mouse" && this.instrument?.reach.pointer !== "upright" && !this.isGrabbing)
      this.hand.leave();
    this.follow(event);
    const strokeS = this.instrument?.reach.stroke_s;
    if (strokeS && this.aim) {
      this.hand.move(this.aim.pressed, true, 1000 * strokeS);
      this.move();
      return;
    }
    this.isPressed = true;
    this.shove = this.aim?.body?.solid.is_fixed === false ? this.aim.pressed : null;
    this.tipping = { side: 0, fromM: this.aim?.pressed.x ?? 0 };
    this.move();
  }

  private release(event: PointerEvent): void {
    this.fingers.delete(event.pointerId);
    this.lift();
  }

  private lift(): void {
    if (!this.isPressed) return;
    [this.isPressed, this.shove] = [false, null];
    this.move();
  }

  private follow({ clientX, clientY }: PointerEvent): void {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const spot = new THREE.Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
    this.caster.setFromCamera(spot, this.rig.camera);
    const { caster, instrument, hand } = this;
    const held = this.isGrabbing ? (hand.place ?? this.rig.target) : this.shove;
    const before = this.aim?.lifted;
    if (instrument) this.aim = aimAtInstrument(caster, instrument, before);
    else if (held) this.aim = { ...afloat(facingCamera(caster, held)), body: this.aim?.body };
    else this.aim = aimAtSolids(caster, this.scene, (this.isPressed && hand.place) || this.rig.target);
    const depthM = (point: THREE.Vector3) => point.distanceTo(caster.ray.origin);
    const mayLeap = instrument ? instrument.reach.pointer === "surface" : !held;
    if (mayLeap && before && Math.abs(depthM(this.aim.lifted) - depthM(before)) > LEAP_M) {
      hand.leave();
      hand.move(this.aim.lifted, false);
    }
    this.move();
  }

  private move(): void {
    if (!this.aim) return;
    this.hand.move(this.isPressed ? this.aim.pressed : this.aim.lifted, this.isPressed);
    const [parameter, value] = this.instrument?.reach.tipping ?? [];
    if (!parameter || !value || !this.status) return;
    const { side, fromM } = this.tipping;
    const travelM = this.aim.pressed.x - fromM;
    const wanted = !this.isPressed ? 0 : Math.abs(travelM) > TIPPING_M ? Math.sign(travelM) : side;
    if (wanted !== side) this.send({ type: "set", name: this.status.held, parameter, value: wanted * value });
    this.tipping = { side: wanted, fromM: wanted * travelM > 0 ? this.aim.pressed.x : fromM };
  }
}
