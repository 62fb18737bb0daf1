/** Trades pixels for frames on a slow machine, only while the picture moves: a still is always sharp. */

const SLOW_S = 0.06; // a display that saves power by running at 30 Hz is not slow
const LEAST = 0.4;

export class Sharpness {
  private moving = 1;
  private lastFrameS = 0;

  /** The share of the full resolution for this frame, given how long the last one took. */
  next(frameS: number, isMoving: boolean): number {
    // One long frame may be a hidden tab or a hiccup; two in a row are the machine.
    const sustainedS = Math.min(frameS, this.lastFrameS);
    this.lastFrameS = frameS;
    if (!isMoving) {
      this.moving = Math.min(1, this.moving * 1.25); // in case it was only busy
      return 1;
    }
    if (sustainedS > SLOW_S)
      this.moving = Math.max(LEAST, this.moving * 0.9 * Math.sqrt(SLOW_S / sustainedS));
    return this.moving;
  }
}
