import type { Evaluation } from "../generated/score/score.js";
import { legend } from "./legend";
import { pen } from "./palette";
import { canvas } from "./svg";

/** The models' lines and symbols, as one legend for many miniatures. */
export function modelKey({ models }: Evaluation, width: number): SVGSVGElement {
  const entries = models.map(({ name, kind }, index) => ({ name, pen: pen(index), swatch: kind === "decision" ? ("symbol" as const) : ("line_and_symbol" as const) }));
  const { node, height } = legend(entries, width, 0);
  return canvas(width, height, `Key to the models: ${models.map(({ name }) => name).join(", ")}.`, node);
}
