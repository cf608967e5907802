import type { ComponentChildren, JSX } from "preact";
import type { LabelledText, TextTable } from "../generated/score/score.js";

/** Up to this many rows, a table is kept on one page. */
const SHORT = 16;
/** From this many columns, an interval goes under its estimate. */
const CROWDED = 6;

/** Figures and the few words that stand in for them. */
const NUMERIC = /^(?:[^\p{L}]|to|points|undefined|none|n\/a|reference|\[[a-z]+\])*$/u;

/** Lets a cell such as "95.5% (91.7 to 97.6%) [a]" break only before its interval, and raises its footnote mark. */
function figures(text: string, crowded: boolean): ComponentChildren {
  const [, estimate, interval, mark] = /^(.*?)(?: (\([^()]* to [^()]*\)))?(?: \[([a-z]+)\])?$/s.exec(text) ?? [];
  return (
    <>
      <span>{estimate}{mark && <sup> [{mark}]</sup>}</span>
      {interval && <>{crowded ? <br /> : " "}<span class="interval">{interval}</span></>}
    </>
  );
}

/** A table as a journal sets it: its title above, its notes below. */
export function ReportTable({ table, number }: { table: TextTable; number?: number }): JSX.Element {
  const { title, header, rows, notes } = table;
  const numeric = header.map((_, column) => column > 0 && rows.every((row) => NUMERIC.test(row[column] ?? "")));
  const crowded = header.length >= CROWDED;
  const kind = (column: number): string | undefined => (numeric[column] ? "number" : undefined);
  return (
    <div class={rows.length > SHORT ? "table" : "table whole"}>
      <table class={crowded ? "crowded" : undefined}>
        <caption>{number === undefined ? title : `Table ${number}. ${title}`}</caption>
        <thead>
          <tr>{header.map((text, column) => (text ? <th key={column} scope="col" class={kind(column)}>{text}</th> : <td key={column} />))}</tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((text, column) =>
                column === 0 && text ? <th key={column} scope="row">{text}</th> : <td key={column} class={kind(column)}>{numeric[column] ? figures(text, crowded) : text}</td>,
              )}
            </tr>
          ))}
        </tbody>
      </table>
      {notes.map((note) => <p key={note} class="note">{note}</p>)}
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
