/** An instrument's parameters. Those of one piece, such as `snare.muffle`, are folded together. */
import type { Parameter } from "./messages";

const UNBOUNDED = 1e6;
const WIDE = 30; // a range whose ends differ by this factor gets a logarithmic slider
const SETTLING_MS = 2500; // after which a value that the server has not taken springs back
const WHOLE = /^(string|count|seed|fret_.*|n_.*)$/;

export class Sliders {
  private rows = new Map<string, Row>();
  private signature = "";

  constructor(
    private readonly list: HTMLElement,
    private readonly set: (instrument: string, parameter: string, value: number) => void,
  ) {}

  show(instrument: string, parameters: Parameter[]): void {
    const signature = JSON.stringify([instrument, parameters.map(([name, , ...range]) => [name, range])]);
    if (signature !== this.signature) this.build(instrument, parameters);
    this.signature = signature;
    for (const [name, value] of parameters) this.rows.get(name)?.hear(value);
  }

  private build(instrument: string, parameters: Parameter[]): void {
    const folds = new Map<string, HTMLElement>([["", this.list]]);
    this.list.replaceChildren();
    this.rows.clear();
    for (const [name, , least, most] of parameters) {
      const [piece, key] = [name.slice(0, Math.max(0, name.indexOf("."))), name.slice(name.indexOf(".") + 1)];
      if (!folds.has(piece)) folds.set(piece, add(this.list, "details"));
      const fold = folds.get(piece) as HTMLElement;
      if (piece && !fold.firstChild) add(fold, "summary").textContent = piece;
      this.rows.set(name, new Row(fold, key, least, most, (value) => this.set(instrument, name, value)));
    }
  }
}

class Row {
  private readonly slider: HTMLInputElement;
  private readonly field: HTMLInputElement;
  private readonly isLogarithmic: boolean;
  private value = 0;
  private settling: number | null = null;

  constructor(parent: HTMLElement, key: string, least: number, most: number, set: (value: number) => void) {
    const row = add(parent, "div");
    row.className = "parameter";
    Object.assign(add(row, "span"), { textContent: key, title: key });
    this.isLogarithmic = least > 0 && most / least > WIDE && !WHOLE.test(key);
    const [min, max] = [least, most].map((end) => (this.isLogarithmic ? Math.log(end) : end));
    const step = WHOLE.test(key) ? 1 : ((max as number) - (min as number)) / 1200;
    this.slider = Object.assign(add(row, "input"), { type: "range", min, max, step, ariaLabel: key });
    this.slider.disabled = Math.max(-least, most) >= UNBOUNDED && !this.isLogarithmic;
    this.field = Object.assign(add(row, "input"), { type: "number", step: "any", ariaLabel: key });
    const change = (wanted: number) => {
      if (Number.isNaN(wanted)) return this.display(this.value);
      const value = Math.min(Math.max(wanted, least), most);
      this.display(value);
      set(value);
      clearTimeout(this.settling ?? undefined);
      this.settling = setTimeout(() => this.settle(), SETTLING_MS);
    };
    this.slider.oninput = () => {
      const at = this.slider.valueAsNumber;
      change(rounded(this.isLogarithmic ? Math.exp(at) : at));
    };
    this.field.onchange = () => change(this.field.valueAsNumber);
  }

  hear(value: number): void {
    this.value = value;
    if (this.settling === null && document.activeElement !== this.field) this.display(value);
  }

  private settle(): void {
    this.settling = null;
    this.display(this.value);
  }

  private display(value: number): void {
    this.slider.value = String(this.isLogarithmic ? Math.log(Math.max(value, 1e-30)) : value);
    this.field.value = String(rounded(value));
  }
}

function rounded(value: number): number {
  return Number(value.toPrecision(4));
}

function add<Tag extends keyof HTMLElementTagNameMap>(parent: HTMLElement, tag: Tag) {
  return parent.appendChild(document.createElement(tag));
}
