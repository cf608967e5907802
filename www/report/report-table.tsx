import type { ComponentChildren, JSX } from "preact";
import type { LabelledText, TextTable } from "../generated/score/score.js";
import { isCrowded, isNumeric, partsOf } from "./widths";

/** Up to this many rows, a table is kept on one page. */
const SHORT = 10;

/** Lets a cell of figures break only before its interval, and raises its footnote mark. */
function figures(text: string, crowded: boolean): ComponentChildren {
  const { estimate, interval, mark } = partsOf(text);
  return (
    <>
      <span>
        {estimate}
        {mark && <sup> [{mark}]</sup>}
      </span>
      {interval && (
        <>
          {crowded ? <br /> : " "}
          <span class="interval">{interval}</span>
        </>
      )}
    </>
  );
}

/** A table as a journal sets it: its title above, its notes below. */
export function ReportTable({ table }: { table: Omit<TextTable, "topic" | "model"> }): JSX.Element {
  const { title, header, rows, notes } = table;
  const numeric = header.map((_, column) => isNumeric(table, column));
  const crowded = isCrowded(table);
  const kind = (column: number): string | undefined => (numeric[column] ? "number" : undefined);
  return (
    <div class={rows.length > SHORT ? "table" : "table whole"}>
      <table class={crowded ? "crowded" : undefined}>
        <caption>{title}</caption>
        <thead>
          <tr>
            {header.map((text, column) =>
              text ? (
                <th key={column} scope="col" class={kind(column)}>
                  {text}
                </th>
              ) : (
                <td key={column} />
              ),
            )}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((text, column) =>
                column === 0 && text ? (
                  <th key={column} scope="row">
                    {text}
                  </th>
                ) : (
                  <td key={column} class={kind(column)}>
                    {numeric[column] ? figures(text, crowded) : text}
                  </td>
                ),
              )}
            </tr>
          ))}
        </tbody>
      </table>
      {notes.length > 0 && <p class="note">{notes.join(" ").replace(/(\[[a-z]+\]) /g, "$1\u00a0")}</p>}
    </div>
  );
}

/** Labelled lines, as a table so that they too paste into Word. */
export function LabelledTable({ name, lines }: { name: string; lines: LabelledText[] }): JSX.Element {
  return (
    <table class="labelled" aria-label={name}>
      <tbody>
        {lines.map(({ label, text }, index) => (
          <tr key={index}>
            <th scope="row">{label}</th>
            <td>{/^[0-9a-f]{64}$/.test(text) ? <code>{text}</code> : text}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
