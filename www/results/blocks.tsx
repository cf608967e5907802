/** Any document's blocks on screen. */
import type { ComponentChildren, JSX } from "preact";
import { Figure } from "../figures";
import type { Block, Evaluation } from "../generated/score/score.js";
import { Disclosure, Table } from "../ui";
import { Figures } from "./figures";
import { Headlines, Warnings } from "./summary";
import { Tables } from "./tables";

interface BlocksProps {
  blocks: Block[];
  /** Only the figures that an evaluation's document plans need it. */
  evaluation?: Evaluation;
}

function draw(block: Block, index: number, blocks: Block[], evaluation?: Evaluation): ComponentChildren {
  switch (block.kind) {
    case "heading":
      return <h3 class="wrap">{block.text}</h3>;
    case "paragraph":
      return <p class="prose wrap">{block.text}</p>;
    case "aside":
      return <p class="hint wrap">{block.text}</p>;
    case "list":
      return (
        <ul class="prose wrap">
          {block.items.map((item) => (
            <li key={item}>{item}</li>
          ))}
        </ul>
      );
    case "table":
      return <Tables tables={[block.table]} />;
    case "warnings":
      return <Warnings lines={block.lines} />;
    case "headlines":
      return <Headlines figures={block.figures} />;
    case "labelled":
      return (
        <Table label={block.name}>
          <tbody>
            {block.lines.map(({ label, text }, row) => (
              <tr key={row}>
                <th scope="row">{label}</th>
                <td class="wrap">{text}</td>
              </tr>
            ))}
          </tbody>
        </Table>
      );
    case "listing":
      return (
        <Disclosure summary={block.title}>
          <pre class="policy">{block.json}</pre>
        </Disclosure>
      );
    case "drawing": {
      // Figures that follow each other share a grid, which the first of them opens.
      if (blocks[index - 1]?.kind === "drawing") return null;
      const end = blocks.findIndex(({ kind }, at) => at > index && kind !== "drawing");
      return (
        <div class="columns wide">
          {blocks
            .slice(index, end < 0 ? undefined : end)
            .map((own, at) => own.kind === "drawing" && <Figure key={at} figure={own.figure} />)}
        </div>
      );
    }
    case "figures":
      return evaluation && <Figures evaluation={evaluation} plans={block.figures} />;
    case "extract":
      return null;
  }
}

export function DocumentBlocks({ blocks, evaluation }: BlocksProps): JSX.Element {
  return <>{blocks.map((block, index) => draw(block, index, blocks, evaluation))}</>;
}
