/** The keyboard. The page's help lists these. */
import type { Transport } from "../playback/transport";
import { MARKS } from "../viewer/fingering";
import type { Viewer } from "../viewer/viewer";
import type { Views } from "../viewer/views";
import { MARK_BUTTONS } from "./mark-bar";
import { chooseView } from "./view-bar";

const FRAME_S = 0.01;
const TURN_RAD = Math.PI / 24;
const ZOOM = 0.85;

export function listenForShortcuts(
  transport: Transport,
  viewer: Viewer,
  views: Views,
  help: HTMLDialogElement,
): void {
  const step = (byS: number) => {
    transport.pause();
    transport.seek(transport.timeS + byS);
  };
  const actions = new Map<string, () => void>([
    [" ", () => transport.toggle()],
    ["k", () => transport.toggle()],
    ["arrowleft", () => transport.seek(transport.timeS - 1)],
    ["arrowright", () => transport.seek(transport.timeS + 1)],
    [",", () => step(-FRAME_S)],
    [".", () => step(FRAME_S)],
    ["home", () => transport.seek(0)],
    ["end", () => step(transport.durationS)],
    ["l", () => transport.set({ loops: !transport.options.loops })],
    ["m", () => transport.set({ isMuted: !transport.options.isMuted })],
    ["shift arrowleft", () => viewer.rig.nudge(-TURN_RAD, 0)],
    ["shift arrowright", () => viewer.rig.nudge(TURN_RAD, 0)],
    ["shift arrowup", () => viewer.rig.nudge(0, TURN_RAD)],
    ["shift arrowdown", () => viewer.rig.nudge(0, -TURN_RAD)],
    ["+", () => viewer.rig.nudge(0, 0, ZOOM)],
    ["=", () => viewer.rig.nudge(0, 0, ZOOM)],
    ["-", () => viewer.rig.nudge(0, 0, 1 / ZOOM)],
    ["?", () => help.showModal()],
  ]);
  for (const [index, view] of Object.values(views).entries()) {
    actions.set(String(index + 1), () => chooseView(viewer, view));
  }
  for (const mark of MARKS) actions.set(MARK_BUTTONS[mark].key.toLowerCase(), () => viewer.mark(mark));
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || help.open || belongsToControl(event)) return;
    const key = event.key.toLowerCase();
    const action = (event.shiftKey && actions.get(`shift ${key}`)) || actions.get(key);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

/** Space presses a button that has the focus, and the volume slider keeps its arrows. */
function belongsToControl({ target, key }: KeyboardEvent): boolean {
  if (target instanceof HTMLButtonElement) return key === " ";
  return target instanceof HTMLInputElement && target.id === "volume" && /^(Arrow|Home|End)/.test(key);
}
