/** The synthetic examples that `scripts/examples` generates and the build embeds in the page. */
import { embeddedElements } from "./embedded.ts";
import { unpack } from "./unpack.ts";
import type { Found } from "./workspace/intake";

export const STEPS_WITH_EXAMPLES = ["sample", "agree", "monitor", "pool"] as const;

/** `predictions`: a truth table and three models' scores. `images`: a truth table, images, a model and its recipe. */
export type ExampleRoute = "predictions" | "images" | (typeof STEPS_WITH_EXAMPLES)[number];

/** The files of one example, as if the user had added them. */
export async function example(route: ExampleRoute): Promise<Found> {
  // A sample is drawn from the cases of the first example, which the page holds once.
  const borrowed = route === "sample" ? ', script[data-name="synthetic-model-a.csv"]' : "";
  const elements = await embeddedElements(`[data-example="${route}"]${borrowed}`);
  const files = elements.map(async ({ textContent, dataset: { name: path = "" } }) => ({
    path,
    file: new File([await unpack(textContent ?? "")], path),
  }));
  return { files: await Promise.all(files), isExample: true };
}
