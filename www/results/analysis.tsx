import type { ComponentChildren, JSX } from "preact";
import type { Block } from "../generated/score/score.js";
import { blocksOf, Figures, Heading, type SectionProps } from "./section";
import { Tables } from "./tables";

/** What a section of the document holds about the model on show. */
export function Blocks({ id, ...props }: SectionProps & { id: string }): ComponentChildren {
  const draw = (block: Block): ComponentChildren => {
    if (block.kind === "table")
      return (block.table.model ?? props.model) === props.model && <Tables tables={[block.table]} />;
    if (block.kind === "figures") return <Figures evaluation={props.evaluation} plans={block.figures} />;
    return "text" in block && <p class="prose wrap">{block.text}</p>;
  };
  return blocksOf(props, id).map(draw);
}

/** A section as it stands, for an analysis that needs no controls of its own. */
export function Analysis({ title, ...props }: SectionProps & { id: string; title: string }): JSX.Element {
  return (
    <>
      <Heading title={title} />
      <Blocks {...props} />
    </>
  );
}
