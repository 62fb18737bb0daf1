/** The words and controls round the picture. Whatever a user named is set as text, never as markup. */
import { element, setPressed } from "../ui/dom";
import type { Parameter, Send, Status } from "./messages";
import type { LiveScene } from "./scene";
import { Sliders } from "./sliders";

export class Panel {
  private readonly force = element("force", HTMLButtonElement);
  private readonly tool = element("tool", HTMLSelectElement);
  private readonly sliders: Sliders;
  private shown = "";

  constructor(send: Send) {
    const list = element("sliders", HTMLElement);
    this.sliders = new Sliders(list, (name, parameter, value) =>
      send({ type: "set", name, parameter, value }),
    );
    this.force.onclick = () =>
      send({ type: "force", is_on: this.force.getAttribute("aria-pressed") !== "true" });
    this.tool.onchange = () => send({ type: "hold", name: this.tool.value });
  }

  /** With no status, the server has gone. */
  show(status: Status | null, scene: LiveScene, parameters: ReadonlyMap<string, Parameter[]>): void {
    document.body.dataset.state = status ? "live" : "lost";
    say("connection", status ? `Live, by ${status.device}` : "Not connected. Trying again…");
    say("hint", status ? status.trouble || hintFor(status, scene) : "Is busk live still running?");
    this.force.disabled = this.tool.disabled = !status;
    if (!status) return;
    setPressed(this.force, status.has_force);
    say("force", status.has_force ? "Force on" : "Force off");
    const names = [...parameters.keys()];
    this.shown = [status.held, this.shown, ...names].find((name) => parameters.has(name)) ?? "";
    say("title", this.shown || "busk live");
    element("panel", HTMLDetailsElement).hidden = names.length === 0;
    if (String([...this.tool.options].slice(1).map(({ value }) => value)) !== String(names))
      this.tool.replaceChildren(new Option("the cursor", ""), ...names.map((name) => new Option(name, name)));
    this.tool.value = status.held;
    this.sliders.show(this.shown, parameters.get(this.shown) ?? []);
  }
}

function hintFor(
  { held, grabbed, takes_pointer, ...force }: Status,
  { instruments, solids }: LiveScene,
): string {
  if (force.is_force_waiting) return "The force will come once the hand is clear of everything.";
  if (!takes_pointer)
    return force.has_force ? "Drag to look around." : "Hold the device, and turn the force on.";
  if (held) return instruments.get(held)?.reach.hint ?? "Setting up…";
  if (grabbed >= 0)
    return `Holding ${solids.bodies.get(grabbed)?.solid.name ?? "it"}. Double-click to drop it.`;
  if (solids.bodies.size > 0) return "Click to press, drag to push, double-click to grab.";
  if (instruments.size > 0) return "Send it notes, or choose it under Instrument to play it by hand.";
  return "The scene is empty. Send it objects over OSC, or try: busk live violin";
}

/** Only on a change, since a screen reader speaks each one. */
function say(id: string, text: string): void {
  const node = element(id, HTMLElement);
  if (node.textContent !== text) node.textContent = text;
}
