import type { Evaluation } from "../generated/score/score.js";
import { legend, type LegendEntry } from "./legend";
import { pen } from "./palette";
import { canvas } from "./svg";

/** The models' lines and symbols, as one legend for many miniatures. */
export function modelKey({ models }: Evaluation, width: number): SVGSVGElement {
  const entries = models.map(({ name, kind, classes }, index): LegendEntry => {
    const decides = classes.some(({ rule }) => rule.kind !== "unset");
    return { name, pen: pen(index), swatch: kind === "decision" ? "symbol" : decides ? "line_and_symbol" : "line" };
  });
  const { node, height } = legend(entries, width, 0);
  return canvas(width, height, `Key to the models: ${models.map(({ name }) => name).join(", ")}.`, node);
}
