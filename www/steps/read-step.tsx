/** The coordinator's side of reading: worklists, made from the lists that other steps handed on. */
import type { JSX } from "preact";
import { Heading } from "../results/section";
import { PURPOSES } from "./words";

export function ReadStep(): JSX.Element {
  return (
    <section id="step" class="card stack loose" tabIndex={-1}>
      <Heading {...PURPOSES.read} />
    </section>
  );
}
