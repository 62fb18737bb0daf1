/** The live view: the server's scene in a viewer, with the pointer as the hand. */
import { Cameras } from "./live/cameras";
import { Connection } from "./live/connection";
import { type News, type Parameter, type Status, VERSION } from "./live/messages";
import { Panel } from "./live/panel";
import { Pointer } from "./live/pointer";
import { rumble } from "./live/rumble";
import { LiveScene } from "./live/scene";
import { Loudspeaker } from "./live/sound";
import { element, setPressed } from "./ui/dom";
import { Viewer } from "./viewer/viewer";

const WIDE_PX = 900;
const HINT_PX = 44;

class LivePage {
  private readonly canvas = element("view", HTMLCanvasElement);
  private readonly connection = new Connection(
    (news) => this.hear(news),
    () => this.lose(),
  );
  private readonly scene = new LiveScene();
  private readonly viewer = new Viewer(this.canvas, this.scene);
  private readonly panel = new Panel(this.connection.send);
  private readonly pointer = new Pointer(this.canvas, this.viewer.rig, this.scene, this.connection.send);
  private readonly loudspeaker = new Loudspeaker();
  private readonly cameras: Cameras;
  private status: Status | null = null;
  private parameters = new Map<string, Parameter[]>();
  /** Null until the first click, or a choice. */
  private isListening: boolean | null = null;

  constructor() {
    const { scene, viewer } = this;
    viewer.show(scene);
    this.cameras = new Cameras(viewer, scene);
    scene.addEventListener("change", () => viewer.invalidate());
    scene.addEventListener("layout", () => {
      viewer.refit();
      if (this.status) this.refresh();
    });
    viewer.addEventListener("draw", () => {
      const { dataset } = document.body; // for scripts that wait for a picture
      dataset.frames = String(Number(dataset.frames ?? 0) + 1);
      dataset.things = String(scene.instruments.size + scene.solids.bodies.size);
    });
    this.followLayout();
    this.connectControls();
    this.connection.open();
  }

  /** On a narrow screen the open panel lies over the picture, which keeps its size. */
  private followLayout(): void {
    const [bar, panel] = [element("bar", HTMLElement), element("panel", HTMLDetailsElement)];
    const observer = new ResizeObserver(() => {
      const isBeside = panel.open && this.canvas.clientWidth >= WIDE_PX;
      this.viewer.resize(bar.offsetHeight + HINT_PX, isBeside ? panel.offsetWidth : 0);
    });
    panel.open = this.canvas.clientWidth >= WIDE_PX;
    for (const node of [bar, panel, this.canvas]) observer.observe(node);
  }

  private connectControls(): void {
    const [orbit, sound] = [element("orbit", HTMLButtonElement), element("sound", HTMLButtonElement)];
    orbit.onclick = () => {
      const isOrbiting = orbit.getAttribute("aria-pressed") !== "true";
      setPressed(orbit, isOrbiting);
      this.pointer.enable(!isOrbiting);
    };
    sound.onclick = () => this.listen(!this.isListening);
    // A mouse may start sound as it goes down, but a finger only as it comes up.
    for (const type of ["pointerdown", "pointerup"])
      this.canvas.addEventListener(
        type,
        () => this.status?.streams_sound && this.listen(this.isListening ?? true),
      );
    addEventListener("keydown", ({ key, target, ctrlKey, metaKey, repeat }) => {
      if (key === "Escape") this.connection.send({ type: "force", is_on: false });
      const isTyping = target instanceof HTMLSelectElement || target instanceof HTMLInputElement;
      if (key.toLowerCase() === "g" && !(ctrlKey || metaKey || repeat || isTyping)) this.pointer.toggleGrab();
    });
  }

  private listen(isOn: boolean): void {
    this.isListening = isOn;
    if (isOn) this.loudspeaker.wake();
    this.connection.send({ type: "listen", is_on: isOn });
    const button = element("sound", HTMLButtonElement);
    setPressed(button, isOn);
    button.textContent = isOn ? "Sound on" : "Sound off";
  }

  private hear(news: News): void {
    if (news.sound) this.loudspeaker.play(news.sound);
    else if (news.version && news.version !== VERSION) location.reload();
    else this.show(news);
  }

  private show(news: News): void {
    if (news.version && this.isListening) this.listen(news.status?.streams_sound === true);
    this.status = news.status ?? this.status;
    if (news.parameters) this.parameters = new Map(news.parameters);
    this.cameras.hear(news);
    this.scene.hear(news);
    rumble(news.rumble);
    if (news.status || news.parameters) this.refresh();
  }

  private lose(): void {
    this.status = null;
    rumble();
    this.refresh();
  }

  private refresh(): void {
    this.pointer.status = this.status;
    this.pointer.enable();
    this.panel.show(this.status, this.scene, this.parameters);
    element("sound", HTMLButtonElement).hidden = !this.status?.streams_sound;
    if (this.status) this.cameras.attend(this.status.held);
  }
}

try {
  new LivePage();
} catch (error) {
  document.body.dataset.state = "failed";
  const advice = "The scene cannot be shown. It needs a recent browser with WebGL 2 turned on.";
  element("status", HTMLElement).textContent = `${advice} (${error})`;
  console.error(error);
}
