import type { JSX } from "preact";
import { DocumentBlocks } from "./blocks";
import { blocksOf, Heading, type SectionProps } from "./section";

/** What a section of the document holds about the model on show. */
export function Blocks({ id, ...props }: SectionProps & { id: string }): JSX.Element {
  const blocks = blocksOf(props, id).filter(
    (block) => block.kind !== "table" || (block.table.model ?? props.model) === props.model,
  );
  return <DocumentBlocks blocks={blocks} evaluation={props.evaluation} />;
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
