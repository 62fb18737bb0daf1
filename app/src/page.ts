/** The exported page: one take, embedded in the file, with a viewer and a transport. */
import { decodeSound, Transport } from "./playback/transport";
import { readAddress } from "./ui/address";
import { element } from "./ui/dom";
import { addMarkButtons } from "./ui/mark-bar";
import { listenForShortcuts } from "./ui/shortcuts";
import { TransportBar } from "./ui/transport-bar";
import { addViewButtons } from "./ui/view-bar";
import { drawWaveform } from "./ui/waveform";
import { MARKS } from "./viewer/fingering";
import { Take } from "./viewer/take";
import { Viewer } from "./viewer/viewer";
import { type View, type Views, viewsOf } from "./viewer/views";

const status = element("status", HTMLElement);

async function main(): Promise<void> {
  const transport = new Transport();
  const viewer = new Viewer(element("view", HTMLCanvasElement), transport);
  const [take, sound] = await Promise.all([
    gunzip(embedded("scene")).then(Take.parse),
    decodeSound(embedded("sound")),
  ]);
  const views = viewsOf(take);
  describe(take, views);
  connectControls(transport, viewer, views);
  if (take.hasFingering) addMarkButtons(element("marks", HTMLElement), viewer);
  transport.load(sound);
  viewer.show(take);
  viewer.look(views.stage as View);
  followLayout(viewer, sound);
  followAddress(transport, viewer, views);
  addEventListener("hashchange", () => followAddress(transport, viewer, views));
  status.textContent = "";
}

function describe({ exhibit, hasFingering }: Take, views: Views): void {
  element("last-view", HTMLElement).textContent = String(Object.keys(views).length);
  for (const row of document.querySelectorAll<HTMLElement>(".piano")) row.hidden = !hasFingering;
  if (!exhibit) return;
  element("view", HTMLCanvasElement).ariaLabel = "A moving model, in 3D. Drag to look around.";
  if (exhibit.caption) element("caption", HTMLElement).textContent = exhibit.caption;
}

function connectControls(transport: Transport, viewer: Viewer, views: Views): void {
  const bar = new TransportBar(transport);
  const help = element("keys", HTMLDialogElement);
  element("help", HTMLButtonElement).onclick = () => help.showModal();
  addViewButtons(element("views", HTMLElement), viewer, views);
  listenForShortcuts(transport, viewer, views, help);
  // After a click, Space should still play and pause, not press the same button again.
  addEventListener("click", ({ detail }) => {
    if (detail > 0 && document.activeElement instanceof HTMLButtonElement) document.activeElement.blur();
  });
  transport.addEventListener("change", () => viewer.invalidate());
  viewer.addEventListener("draw", () => {
    bar.showTime();
    // For style sheets, and for scripts that wait for a picture.
    const { dataset } = document.body;
    dataset.state = transport.isPlaying ? "playing" : "paused";
    dataset.frames = String(Number(dataset.frames ?? 0) + 1);
  });
}

function followLayout(viewer: Viewer, sound: AudioBuffer): void {
  const controls = element("controls", HTMLElement);
  const observer = new ResizeObserver(() => {
    viewer.resize(controls.offsetHeight);
    drawWaveform(element("waveform", SVGSVGElement), sound);
  });
  observer.observe(controls);
  observer.observe(element("view", HTMLCanvasElement));
}

function followAddress(transport: Transport, viewer: Viewer, views: Views): void {
  const { view, timeS, isBare, marks } = readAddress(location.hash, views);
  document.body.classList.toggle("bare", isBare);
  for (const mark of MARKS) viewer.mark(mark, marks.includes(mark));
  if (timeS !== null) transport.seek(timeS);
  const held = view ?? viewer.rig.view; // a view that follows a hand jumps to the new time too
  if (held) viewer.look(held, { glide: false });
}

/** The bytes of a base-64 block, which is then dropped from the document to free its memory. */
function embedded(id: string): ArrayBuffer {
  const block = element(id, HTMLScriptElement);
  const text = atob(block.text);
  block.remove();
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

function gunzip(packed: ArrayBuffer): Promise<ArrayBuffer> {
  return new Response(new Response(packed).body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

main().catch((error: unknown) => {
  document.body.dataset.state = "failed";
  status.textContent = `This take cannot be shown. It needs a recent browser with WebGL 2 turned on. (${error})`;
  console.error(error);
});
