/** Buttons that show a pianist's finger numbers, and colour the keys by hand. */
import { MARKS, type Mark } from "../viewer/fingering";
import type { Viewer } from "../viewer/viewer";
import { setPressed } from "./dom";

export const MARK_BUTTONS: Readonly<Record<Mark, { label: string; key: string }>> = {
  fingers: { label: "Finger numbers", key: "F" },
  colours: { label: "Hand colours", key: "C" },
};

export function addMarkButtons(bar: HTMLElement, viewer: Viewer): void {
  for (const mark of MARKS) {
    const { label, key } = MARK_BUTTONS[mark];
    const button = bar.appendChild(document.createElement("button"));
    Object.assign(button, { type: "button", textContent: label, title: `${label} (${key})` });
    button.ariaKeyShortcuts = key;
    button.onclick = () => viewer.mark(mark);
    viewer.addEventListener("draw", () => setPressed(button, viewer.marks.has(mark)));
  }
}
