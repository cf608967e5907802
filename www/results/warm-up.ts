import * as Plot from "@observablehq/plot";
import { ownTurn } from "../ui/turns";

const POINTS = [
  [0, 0],
  [1, 1],
];

const STEPS = [
  () => Plot.scale({ x: { domain: [0, 1] } }),
  () => Plot.plot({ marks: [Plot.frame()] }),
  () => Plot.plot({ axis: null, marks: [Plot.line(POINTS)] }),
  () => Plot.plot({ axis: null, marks: [Plot.dot(POINTS), Plot.text(POINTS, { text: ["a", "b"] })] }),
  () => Plot.plot({ grid: true, marks: [Plot.line(POINTS)] }),
];

/** Compiling Plot would make one long task of the first figure. This does it in short ones, while the files are read. */
export async function warmUpFigures(): Promise<void> {
  for (const step of STEPS) {
    await ownTurn();
    step();
  }
}
