/** Play, scrub, loop and volume. The transport holds the state; these controls only show and change it. */
import type { Transport } from "../playback/transport";
import { element, setPressed } from "./dom";

export class TransportBar {
  private readonly play = element("play", HTMLButtonElement);
  private readonly loop = element("loop", HTMLButtonElement);
  private readonly mute = element("mute", HTMLButtonElement);
  private readonly scrub = element("scrub", HTMLInputElement);
  private readonly volume = element("volume", HTMLInputElement);
  private readonly timeline = element("timeline", HTMLElement);
  private readonly elapsed = element("elapsed", HTMLElement);
  private readonly duration = element("duration", HTMLElement);

  constructor(private readonly transport: Transport) {
    this.play.onclick = () => transport.toggle();
    this.loop.onclick = () => transport.set({ loops: !transport.options.loops });
    this.mute.onclick = () => transport.set({ isMuted: !transport.options.isMuted });
    this.volume.oninput = () => transport.set({ volume: this.volume.valueAsNumber, isMuted: false });
    this.scrub.oninput = () => transport.seek(this.scrub.valueAsNumber);
    this.scrub.onpointerdown = () => this.pauseWhileDragging();
    transport.addEventListener("change", () => this.showState());
  }

  showTime(): void {
    const { timeS, durationS } = this.transport;
    this.scrub.valueAsNumber = timeS;
    this.elapsed.textContent = clockText(timeS);
    this.timeline.style.setProperty("--played", `${durationS ? (100 * timeS) / durationS : 0}%`);
  }

  private showState(): void {
    const { isPlaying, timeS, durationS, options } = this.transport;
    this.play.disabled = this.scrub.disabled = durationS === 0;
    this.play.setAttribute("aria-label", isPlaying ? "Pause" : "Play");
    this.play.title = `${isPlaying ? "Pause" : "Play"} (Space)`;
    this.scrub.max = String(durationS);
    // Not on every frame, or a screen reader would never stop talking.
    this.scrub.setAttribute("aria-valuetext", `${clockText(timeS)} of ${clockText(durationS)}`);
    this.duration.textContent = ` / ${clockText(durationS)}`;
    setPressed(this.loop, options.loops);
    setPressed(this.mute, options.isMuted);
    this.showTime();
  }

  private pauseWhileDragging(): void {
    if (!this.transport.isPlaying) return;
    this.transport.pause();
    const drag = new AbortController();
    const resume = () => {
      drag.abort();
      if (this.transport.timeS < this.transport.durationS) this.transport.play();
    };
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, resume, { signal: drag.signal });
  }
}

function clockText(timeS: number): string {
  const hundredths = Math.floor(timeS * 100 + 1e-6);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}
