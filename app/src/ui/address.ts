/** What the address asks for after its #, as in `#view=side&t=2.5`. Whatever makes no sense is ignored. */
import type { Vector3Tuple } from "three";
import { isViewName, VIEWS, type View } from "../viewer/views";

export interface Address {
  readonly view: View | null;
  readonly timeS: number | null;
  readonly isBare: boolean;
}

export function readAddress(hash: string): Address {
  const fields = new URLSearchParams(hash.slice(1));
  const timeS = Number.parseFloat(fields.get("t") ?? "");
  return { view: viewOf(fields), timeS: Number.isFinite(timeS) ? timeS : null, isBare: fields.has("bare") };
}

/** A set view by name, or with `from=x,y,z` a camera that far from the node that `view` names. */
function viewOf(fields: URLSearchParams): View | null {
  const name = fields.get("view") ?? "";
  const fromM = (fields.get("from") ?? "").split(",").map(Number);
  if (fromM.length === 3 && fromM.every(Number.isFinite) && fromM.some(Boolean)) {
    return { label: name, subject: name ? [name] : [], fromM: fromM as Vector3Tuple };
  }
  return isViewName(name) ? VIEWS[name] : null;
}
