/** The document's tables on screen, where a cell that stands for something leads to it. */
import type { ComponentChildren, JSX } from "preact";
import type { Cell, Table as DocumentTable, Verdict } from "../generated/score/score.js";
import { Badge, Table, type Tone } from "../ui";
import { useWorkspace } from "../workspace/context";
import { goTo } from "./section";

/** A long table says again what its columns are, about once a screen. */
const ROWS_PER_HEADER = 16;
const TONES: Record<Verdict, Tone> = { met: "good", not_met: "error", inconclusive: "warning" };

/** `untitled` leaves the title to screen readers, where a heading above says the same. */
export function Tables({ tables, untitled }: { tables: DocumentTable[]; untitled?: boolean }): JSX.Element[] {
  return tables.map(({ title, header, rows, notes }, index) => {
    const align = header.map((_, column) => (rows[0]?.[column]?.numeric ? "number" : undefined));
    const continues = (row: number): boolean => row > 0 && rows[row]?.[0]?.text === rows[row - 1]?.[0]?.text;
    return (
      <div key={index} class="stack tight">
        {(!untitled || index > 0) && <h3 class="wrap">{title}</h3>}
        <Table label={title}>
          <thead>
            <tr>
              {header.map((text, column) => (
                <th key={column} scope="col" class={align[column]}>
                  {text}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(([head, ...cells], row) => [
              row > 0 && row % ROWS_PER_HEADER === 0 && row + ROWS_PER_HEADER / 2 < rows.length && (
                <tr key="header" class="repeated" aria-hidden="true">
                  {header.map((text, column) => (
                    <td key={column} class={align[column]}>
                      {text}
                    </td>
                  ))}
                </tr>
              ),
              <tr key="row" class={continues(row + 1) ? "continued" : undefined}>
                <th scope="row">
                  {head && (continues(row) ? <span class="visually-hidden">{head.text}</span> : content(head))}
                </th>
                {cells.map((cell, column) => (
                  <td key={column} class={align[column + 1]}>
                    {content(cell)}
                  </td>
                ))}
              </tr>,
            ])}
          </tbody>
        </Table>
        {notes.map(({ mark, text }) => (
          <p key={text} class="hint wrap">
            {mark ? `[${mark}] ${text}` : text}
          </p>
        ))}
      </div>
    );
  });
}

/** The interval is set back and the mark raised, so that the eye can run down the estimates. */
function content({ text, interval, mark, subject }: Cell): ComponentChildren {
  return [
    subject ? <Subject text={text} subject={subject} /> : text,
    mark && <sup> [{mark}]</sup>,
    interval && <span class="interval"> ({interval})</span>,
  ];
}

function Subject({ text, subject }: Required<Pick<Cell, "text" | "subject">>): ComponentChildren {
  const { isLive, joined, metrics, modelIndex, reviewed, wantedClass, wantedModel } = useWorkspace();
  const link = (onClick: () => void, more?: object): JSX.Element => (
    <button type="button" class="link" onClick={onClick} {...more}>
      {text}
    </button>
  );
  switch (subject.kind) {
    case "metric":
      return [text, <span class="explanation">{metrics.value.get(subject.of)?.explanation}</span>];
    case "input":
      return [text, <span class="interval wrap"> {joined.value?.previews[subject.of]?.file}</span>];
    case "verdict":
      return <Badge tone={TONES[subject.of]}>{text.charAt(0).toUpperCase() + text.slice(1)}</Badge>;
    case "model":
      return link(() => (wantedModel.value = subject.of), { "aria-pressed": subject.of === modelIndex.value });
    case "class":
      return link(() => {
        wantedClass.value = text;
        goTo("threshold");
      });
    case "cases": {
      const [model, index, cell] = subject.of;
      const named = { "aria-haspopup": "dialog", "aria-label": `${text} ${cell.replace("_", " ")}` };
      return isLive.value
        ? link(() => (reviewed.value = { query: { model, class: index, threshold: null }, cell }), named)
        : text;
    }
  }
}
