import * as Plot from "@observablehq/plot";
import { ownTurn } from "../figures/turns";

/**
 * The first figure would also pay for loading the browser's number formats and compiling Plot, which makes one long
 * task of it. This pays for each in a short task, while the worker is still reading the files.
 */
export async function warmUpFigures(): Promise<void> {
  await ownTurn();
  (1).toLocaleString("en-US");
  await ownTurn();
  Plot.plot({ grid: true, marks: [Plot.line([[0, 0], [1, 1]]), Plot.dot([[0, 0]])] });
}
