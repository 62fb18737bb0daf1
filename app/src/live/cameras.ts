/** The set views of a live scene, and which one to be in. */
import { element, setPressed } from "../ui/dom";
import { chooseView } from "../ui/view-bar";
import type { Viewer } from "../viewer/viewer";
import type { View } from "../viewer/views";
import type { News, Reach, Vector } from "./messages";
import type { LiveScene } from "./scene";

const PATCH_FOV_DEG = 45; // DIMPLE's, as is
const PATCH_NEAR_M = 0.01;
const WHOLE: View = { label: "Stage", subject: [], fromM: [0.45, -1, 0.65] };
const ABOVE: View = { label: "Above", subject: [], fromM: [0, -0.02, 1] };
const PLAYER_M: Record<Reach["pointer"], Vector> = {
  surface: [0, -0.75, 1],
  level: [0, -0.55, 1],
  upright: [0, -1, 0.3],
};

export class Cameras {
  private readonly views: Record<string, View | null> = {
    play: null,
    patch: null,
    whole: WHOLE,
    above: ABOVE,
  };
  private played = "";
  private hasLooked = false;

  constructor(
    private readonly viewer: Viewer,
    private readonly scene: LiveScene,
  ) {
    viewer.look(WHOLE, { glide: false });
    for (const name of Object.keys(this.views)) {
      const button = element(`view-${name}`, HTMLButtonElement);
      button.onclick = () => this.choose(name);
      viewer.addEventListener("draw", () => {
        button.hidden = !this.views[name];
        setPressed(button, viewer.rig.view === this.views[name]);
      });
    }
  }

  /** A patch that moves its camera takes the view back. One that only reconnects does not. */
  hear({ look, version }: News): void {
    if (!look) return;
    const wasHeld = this.viewer.rig.view === this.views.patch;
    const { position_m: fromM, at_m: atM, up } = look;
    const view = {
      label: "Patch",
      subject: ["origin"],
      fromM,
      atM,
      up,
      fovDeg: PATCH_FOV_DEG,
      nearM: PATCH_NEAR_M,
    };
    this.views.patch = view;
    if (!version || !this.hasLooked || (wasHeld && this.viewer.rig.view))
      this.viewer.look(view, { glide: false });
    this.hasLooked = true;
  }

  /** Goes to an instrument that has just been taken up, or that is the first. */
  attend(held: string): void {
    const [first = ""] = this.scene.instruments.keys();
    const name = held || (this.scene.instruments.has(this.played) ? this.played : first);
    const instrument = this.scene.instruments.get(name);
    if (!instrument) this.views.play = null;
    if (!instrument || (name === this.played && this.views.play)) return;
    const fromM = PLAYER_M[instrument.reach.pointer];
    this.views.play = { label: "Play", subject: [], fromM, outline: instrument.reachOutline };
    this.viewer.look(held ? this.views.play : WHOLE, { glide: this.played !== "" });
    this.played = name;
  }

  private choose(name: string): void {
    this.scene.measure();
    chooseView(this.viewer, this.views[name] ?? WHOLE);
  }
}
