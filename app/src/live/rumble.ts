/** The force's envelope, on any gamepad that the browser has. */

const LASTS_MS = 100; // so it ends by itself if the server falls silent
let isRumbling = false;

export function rumble(strengths?: [heavy: number, light: number]): void {
  if (!strengths && !isRumbling) return;
  isRumbling = strengths !== undefined;
  const [strongMagnitude, weakMagnitude] = strengths ?? [];
  for (const pad of navigator.getGamepads?.() ?? []) {
    const motors = pad?.vibrationActuator;
    const effect = { duration: LASTS_MS, strongMagnitude, weakMagnitude };
    (strengths ? motors?.playEffect("dual-rumble", effect) : motors?.reset())?.catch(() => {});
  }
}
