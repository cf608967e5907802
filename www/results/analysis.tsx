import type { ComponentChildren, JSX } from "preact";
import type { Block } from "../generated/score/score.js";
import { blocksOf, Figures, Heading, type SectionProps } from "./section";
import { Tables } from "./tables";

/** A section of the document as it stands, for an analysis that needs no controls of its own. */
export function Analysis({ id, title, ...props }: SectionProps & { id: string; title: string }): JSX.Element {
  const draw = (block: Block): ComponentChildren => {
    if (block.kind === "table") return <Tables tables={[block.table]} />;
    if (block.kind === "figures") return <Figures evaluation={props.evaluation} plans={block.figures} />;
    return "text" in block && <p class="prose wrap">{block.text}</p>;
  };
  return (
    <>
      <Heading title={title} />
      {blocksOf(props, id).map(draw)}
    </>
  );
}
