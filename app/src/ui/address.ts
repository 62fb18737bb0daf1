/** What the address asks for after its #, as in `#view=side&t=2.5`. Whatever makes no sense is ignored. */
import type { Vector3Tuple } from "three";
import { MARKS, type Mark } from "../viewer/fingering";
import type { View, Views } from "../viewer/views";

export interface Address {
  readonly view: View | null;
  readonly timeS: number | null;
  readonly isBare: boolean;
  readonly marks: readonly Mark[];
}

export function readAddress(hash: string, views: Views): Address {
  const fields = new URLSearchParams(hash.slice(1));
  const timeS = Number.parseFloat(fields.get("t") ?? "");
  return {
    view: viewOf(fields, views),
    timeS: Number.isFinite(timeS) ? timeS : null,
    isBare: fields.has("bare"),
    marks: MARKS.filter((mark) => fields.has(mark)),
  };
}

/** A set view by name, or with `from=x,y,z` a camera that far from the node that `view` names. */
function viewOf(fields: URLSearchParams, views: Views): View | null {
  const name = fields.get("view") ?? "";
  const fromM = (fields.get("from") ?? "").split(",").map(Number);
  if (fromM.length === 3 && fromM.every(Number.isFinite) && fromM.some(Boolean)) {
    return { label: name, subject: name ? [name] : [], fromM: fromM as Vector3Tuple };
  }
  return (Object.hasOwn(views, name) && views[name]) || null;
}
