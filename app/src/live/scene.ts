/** Everything that the server has told of, as something that a viewer can show. It is also its clock. */
import * as THREE from "three";
import type { Shown } from "../viewer/shown";
import { Instrument } from "./instrument";
import { type Drawing, type Frame, type News, yUp } from "./messages";
import { cornersOf, Solids } from "./solids";

const STILL_MS = 400;
const DRUMMER_M = 3.6; // the diagonal of a drummer at a kit
const EMPTY = new THREE.Box3().setFromCenterAndSize(new THREE.Vector3(), new THREE.Vector3(0.5, 0.5, 0.5));

/** Dispatches "change" when the picture has, and "layout" when things have come or gone. */
export class LiveScene extends EventTarget implements Shown {
  readonly root = new THREE.Group();
  readonly station = this.root;
  readonly isMirrored = false;
  readonly bounds = new THREE.Box3();
  readonly solids = new Solids(() => this.touch());
  readonly instruments = new Map<string, Instrument>();
  outline: THREE.Vector3[] = [];
  cursorRadiusM = 0.01;
  /** Rises with each change. */
  timeS = 0;
  private readonly cursor = new THREE.Mesh(
    new THREE.SphereGeometry(1, 24, 14),
    new THREE.MeshStandardMaterial({ roughness: 0.3, emissiveIntensity: 0.35 }),
  );
  private readonly wanted = new Map<string, { drawing: Drawing; frame?: Frame }>();
  private changedMs = -Infinity;

  constructor() {
    super();
    Object.assign(this.cursor, { visible: false, castShadow: true });
    this.root.add(this.solids.root, this.cursor);
    this.measure();
  }

  get isPlaying(): boolean {
    return performance.now() - this.changedMs < STILL_MS;
  }

  get scale(): number {
    return Math.max(0.05, this.bounds.getSize(new THREE.Vector3()).length() / DRUMMER_M);
  }

  get cameraScale(): number {
    return this.scale;
  }

  /** Solids have none but what the patch makes, and would fall through a painted one. */
  get hasFloor(): boolean {
    return this.instruments.size > 0;
  }

  hear(news: News): void {
    if (news.version) this.solids.clear();
    const names = news.version ? [] : (news.names ?? [...this.wanted.keys()]);
    const gone = [...this.wanted.keys()].filter((name) => !names.includes(name));
    for (const name of gone) {
      this.wanted.delete(name);
      this.replace(name, null);
    }
    for (const [name, drawing] of news.drawn ?? []) this.draw(name, drawing);
    for (const [name, frame] of news.posed ?? []) this.move(name, frame);
    if (news.cursor) this.showCursor(news.cursor);
    if (this.solids.hear(news) || news.version) this.measure();
    if (news.cursor || news.moved || news.dents || news.posed) this.touch();
  }

  /** Takes in where things are now, for the lamps and the set views. */
  measure(): void {
    const outlines = [...this.instruments.values()].flatMap(({ outline }) => outline);
    this.outline = [...this.solids.outline(), ...outlines];
    if (this.outline.length === 0) this.outline = cornersOf(EMPTY);
    this.bounds.setFromPoints(this.outline);
    this.timeS++;
    this.dispatchEvent(new Event("layout"));
  }

  /** It is posed as news comes. */
  pose(): void {}

  locate(): THREE.Vector3 {
    return new THREE.Vector3();
  }

  dispose(): void {
    this.root.removeFromParent();
  }

  private touch(): void {
    this.timeS++;
    this.changedMs = performance.now();
    this.dispatchEvent(new Event("change"));
  }

  private async draw(name: string, drawing: Drawing): Promise<void> {
    const entry: { drawing: Drawing; frame?: Frame } = { drawing };
    this.wanted.set(name, entry);
    const instrument = await Instrument.parse(drawing);
    if (this.wanted.get(name) !== entry) return instrument.dispose();
    if (entry.frame) instrument.follow(entry.frame);
    this.replace(name, instrument);
  }

  /** A frame for a drawing that is still being read is kept until it has been. */
  private move(name: string, frame: Frame): void {
    const [entry, instrument] = [this.wanted.get(name), this.instruments.get(name)];
    if (entry) entry.frame = frame;
    if (instrument && instrument.reach === entry?.drawing.reach) instrument.follow(frame);
  }

  private replace(name: string, instrument: Instrument | null): void {
    this.instruments.get(name)?.dispose();
    if (instrument) {
      this.instruments.set(name, instrument);
      this.root.add(instrument.root);
    } else this.instruments.delete(name);
    this.measure();
  }

  private showCursor({ position_m, radius_m, color }: NonNullable<News["cursor"]>): void {
    const { position, scale, material } = this.cursor;
    this.cursor.visible = position_m !== null;
    this.cursorRadiusM = radius_m;
    if (position_m) position.copy(yUp(position_m));
    scale.setScalar(radius_m);
    material.emissive.copy(material.color.set(color));
  }
}
