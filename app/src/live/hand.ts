/** Sends the hand's places, paced so that the loop sees each step of a tap or a leap. */
import type * as THREE from "three";
import { type Command, type Send, zUp } from "./messages";

const SEEN_MS = 20; // a few of the session's turns
const PRESS_MS = 70; // long enough for the smoothed hand to arrive, however brief the tap

export class Hand {
  /** Where it was last sent, unless it has left. */
  place: THREE.Vector3 | undefined;
  private readonly queue: { command: Command; holdMs: number }[] = [];
  private isWaiting = false;
  private isPressed = false;

  constructor(private readonly send: Send) {}

  move(place: THREE.Vector3, isPressed: boolean, pressMs = PRESS_MS): void {
    const holdMs = isPressed && !this.isPressed ? pressMs : this.place ? 0 : SEEN_MS;
    [this.place, this.isPressed] = [place.clone(), isPressed];
    this.enqueue({ type: "point", position_m: zUp(place), buttons: Number(isPressed) }, holdMs);
  }

  /** It then appears at its next place, without passing through what lies between. */
  leave(): void {
    if (!this.place) return;
    [this.place, this.isPressed] = [undefined, false];
    this.enqueue({ type: "leave" }, SEEN_MS);
  }

  private enqueue(command: Command, holdMs: number): void {
    if (command.type === "leave") this.dropUnpressed();
    else if (holdMs === 0 && this.queue.at(-1)?.holdMs === 0) this.queue.pop();
    this.queue.push({ command, holdMs });
    if (!this.isWaiting) this.flush();
  }

  /** Or a sweep across many things would fall ever further behind the pointer. */
  private dropUnpressed(): void {
    while ((this.queue.at(-1)?.holdMs ?? Infinity) <= SEEN_MS) this.queue.pop();
  }

  private flush(): void {
    const next = this.queue.shift();
    this.isWaiting = next !== undefined;
    if (!next) return;
    this.send(next.command);
    if (next.holdMs > 0) setTimeout(() => this.flush(), next.holdMs);
    else this.flush();
  }
}
