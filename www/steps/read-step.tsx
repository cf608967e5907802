/** The coordinator's side of reading: worklists, made from the lists that other steps handed on. */
import type { JSX } from "preact";
import { Heading } from "../results/section";
import { Worklists } from "../room/worklists";
import { filesAt } from "../work/places";
import { useWorkspace } from "../workspace/context";
import { PURPOSES } from "./words";

export function ReadStep(): JSX.Element {
  const { known, work } = useWorkspace();
  const lists = (["sample", "disputed"] as const).flatMap((kind) =>
    filesAt(work.value.placed, `read/${kind}`).map(({ name, file }) => ({ kind, name, file })),
  );
  const classes = known.classes.value.length > 0 ? known.classes.value : known.outputs.value;
  return (
    <section id="step" class="card stack loose" tabIndex={-1}>
      <Heading {...PURPOSES.read} />
      <Worklists lists={lists} classes={classes} />
    </section>
  );
}
