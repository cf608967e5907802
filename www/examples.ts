/** The synthetic examples that `scripts/examples` generates and the build embeds in the page. */
import { embeddedElements } from "./embedded.ts";
import { unpack } from "./unpack.ts";

/** `predictions`: a truth table and three models' scores. `images`: a truth table, images, a model and its recipe. */
export type ExampleRoute = "predictions" | "images";

/** The files of one example, as if the user had added them. */
export async function exampleFiles(route: ExampleRoute): Promise<File[]> {
  const elements = await embeddedElements(`[data-example="${route}"]`);
  return Promise.all(
    elements.map(async ({ textContent, dataset }) => new File([await unpack(textContent ?? "")], dataset.name ?? "")),
  );
}
