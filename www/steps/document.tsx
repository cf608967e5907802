import type { ComponentChildren, JSX } from "preact";
import type { Block } from "../generated/score/score.js";
import { Tables } from "../results/tables";
import { Notice } from "../ui";

export function DocumentBlocks({ blocks }: { blocks: Block[] }): JSX.Element {
  const draw = (block: Block): ComponentChildren => {
    if (block.kind === "table") return <Tables tables={[block.table]} />;
    if (block.kind === "heading") return <h3>{block.text}</h3>;
    if (block.kind === "warnings") return block.lines.map(({ text }) => <Notice tone="warning">{text}</Notice>);
    if (block.kind === "list")
      return (
        <ul class="prose wrap">
          {block.items.map((item) => (
            <li>{item}</li>
          ))}
        </ul>
      );
    if (block.kind === "listing") return <pre class="policy">{block.json}</pre>;
    return "text" in block && <p class="prose wrap">{block.text}</p>;
  };
  return <>{blocks.map(draw)}</>;
}
