/** Plays the loop's mix as it arrives, for a server that has no sound card. */

const RATE_HZ = 48000;
// How far ahead each piece is scheduled. The lead grows whenever one comes too late.
const LEAST_LEAD_S = 0.05;
const MOST_LEAD_S = 0.3;
const MOST_EXCESS_S = 0.15;

export class Loudspeaker {
  private context: AudioContext | null = null;
  private nextFrame = 0;
  private leadS = LEAST_LEAD_S;

  /** Only a click or a key may do this. */
  wake(): void {
    this.context ??= new AudioContext({ sampleRate: RATE_HZ, latencyHint: "interactive" });
    this.context.resume();
  }

  play(samples: Float32Array): void {
    const { context } = this;
    if (context?.state !== "running") return;
    const aheadS = this.nextFrame / RATE_HZ - context.currentTime;
    if (aheadS > this.leadS + MOST_EXCESS_S) return; // dropped, to catch up
    if (aheadS <= 0) {
      if (aheadS > -1) this.leadS = Math.min(1.25 * this.leadS, MOST_LEAD_S);
      this.nextFrame = Math.ceil((context.currentTime + this.leadS) * RATE_HZ);
    }
    const buffer = context.createBuffer(2, samples.length / 2, RATE_HZ);
    for (const side of [0, 1])
      buffer.copyToChannel(
        samples.filter((_, i) => i % 2 === side),
        side,
      );
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(this.nextFrame / RATE_HZ);
    this.nextFrame += buffer.length;
  }
}
