/** Plays a sound, and is the clock that the picture follows. */

const SAMPLE_RATE_HZ = 48_000;
const FADE_S = 0.005; // long enough that stopping in mid-wave does not click

/** Needs no click from the user, and so can run while the page loads. */
export function decodeSound(file: ArrayBuffer): Promise<AudioBuffer> {
  return new OfflineAudioContext(2, 1, SAMPLE_RATE_HZ).decodeAudioData(file);
}

interface Run {
  readonly source: AudioBufferSourceNode;
  readonly gain: GainNode;
  /** The context's time at which the sound starts, from `Transport.fromS`. */
  readonly startS: number;
}

/** Dispatches "change" whenever anything but the steady passing of time happens. */
export class Transport extends EventTarget {
  private context: AudioContext | null = null;
  private sound: AudioBuffer | null = null;
  private run: Run | null = null;
  private fromS = 0;
  private settings = { loops: false, isMuted: false, volume: 1 };

  get durationS(): number {
    return this.sound?.duration ?? 0;
  }

  get isPlaying(): boolean {
    return this.run !== null;
  }

  /** The moment of the sound that is leaving the speakers. */
  get timeS(): number {
    if (!this.run || !this.context) return this.fromS;
    const timeS = this.fromS + Math.max(0, heardS(this.context) - this.run.startS);
    return this.settings.loops ? timeS % this.durationS : Math.min(timeS, this.durationS);
  }

  get options(): Readonly<Transport["settings"]> {
    return this.settings;
  }

  /** Replaces the sound, keeping the place and going on if it was playing. */
  load(sound: AudioBuffer): void {
    const timeS = this.timeS;
    this.sound = sound;
    this.seek(timeS);
  }

  set(changes: Partial<Transport["settings"]>): void {
    const timeS = this.timeS;
    this.settings = { ...this.settings, ...changes };
    if (this.run) {
      const { source, gain, startS } = this.run;
      gain.gain.setTargetAtTime(this.level, gain.context.currentTime, FADE_S);
      source.loop = this.settings.loops;
      // Forget the laps so far, or the clock would jump to the end when looping is turned off.
      const lapsS = this.context ? this.fromS + Math.max(0, heardS(this.context) - startS) - timeS : 0;
      this.fromS -= this.durationS * Math.round(lapsS / this.durationS);
    }
    this.announce();
  }

  play(): void {
    if (this.run || !this.sound) return;
    this.context ??= new AudioContext(); // browsers allow it only after a click or a key
    void this.context.resume();
    if (this.fromS >= this.durationS) this.fromS = 0;
    const source = new AudioBufferSourceNode(this.context, { buffer: this.sound, loop: this.settings.loops });
    const gain = new GainNode(this.context, { gain: this.level });
    source.connect(gain).connect(this.context.destination);
    source.onended = () => {
      gain.disconnect();
      if (this.run?.source === source) this.stopAt(this.durationS);
    };
    // A start in the past would be late by an unknown amount, so leave the audio thread time to meet it.
    const startS = this.context.currentTime + 0.03;
    source.start(startS, this.fromS);
    this.run = { source, gain, startS };
    this.announce();
  }

  pause(): void {
    this.stopAt(this.timeS);
  }

  toggle(): void {
    if (this.run) this.pause();
    else this.play();
  }

  seek(timeS: number): void {
    const goesOn = this.isPlaying && (timeS < this.durationS || this.settings.loops);
    this.stopAt(Math.min(Math.max(timeS, 0), this.durationS));
    if (goesOn) this.play();
  }

  /** Squared, so that the slider's travel is nearer to even steps of loudness. */
  private get level(): number {
    return this.settings.isMuted ? 0 : this.settings.volume ** 2;
  }

  private stopAt(timeS: number): void {
    if (this.run) {
      const { source, gain } = this.run;
      gain.gain.setTargetAtTime(0, gain.context.currentTime, FADE_S);
      source.stop(gain.context.currentTime + 6 * FADE_S);
    }
    this.run = null;
    this.fromS = timeS;
    this.announce();
  }

  private announce(): void {
    this.dispatchEvent(new Event("change"));
  }
}

/** `currentTime` runs ahead of the speakers and moves in blocks; the output's timestamp does neither. */
function heardS(context: AudioContext): number {
  const { contextTime, performanceTime } = context.getOutputTimestamp();
  if (!contextTime || !performanceTime) return context.currentTime - (context.outputLatency || 0);
  return Math.min(contextTime + (performance.now() - performanceTime) / 1000, context.currentTime);
}
