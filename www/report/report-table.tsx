import type { JSX } from "preact";
import type { Cell, LabelledText, Table } from "../generated/score/score.js";
import { isCrowded } from "./widths";

/** Up to this many rows, a table is kept on one page. */
const SHORT = 10;

/** A number breaks only before its interval. */
function content({ text, interval, mark }: Cell, crowded: boolean): JSX.Element {
  return (
    <>
      <span>
        {text}
        {mark && <sup> [{mark}]</sup>}
      </span>
      {interval && (
        <>
          {crowded ? <br /> : " "}
          <span class="interval">({interval})</span>
        </>
      )}
    </>
  );
}

/** A table as a journal sets it: its title above, its notes below. */
export function ReportTable({ table }: { table: Table }): JSX.Element {
  const { title, header, rows, notes } = table;
  const crowded = isCrowded(table);
  const kind = (column: number): string | undefined => (rows[0]?.[column]?.numeric ? "number" : undefined);
  return (
    <div class={rows.length > SHORT ? "table" : "table whole"}>
      <table class={crowded ? "crowded" : undefined}>
        <caption>{title}</caption>
        <thead>
          <tr>
            {header.map((text, column) => (
              <th key={column} scope="col" class={kind(column)}>
                {text}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((cell, column) =>
                column === 0 ? (
                  <th key={column} scope="row">
                    {content(cell, crowded)}
                  </th>
                ) : (
                  <td key={column} class={kind(column)}>
                    {content(cell, crowded)}
                  </td>
                ),
              )}
            </tr>
          ))}
        </tbody>
      </table>
      {notes.length > 0 && (
        <p class="note">{notes.map(({ mark, text }) => (mark ? `[${mark}]\u00a0${text}` : text)).join(" ")}</p>
      )}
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
