/** What the sections of the results are made of. */
import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Figure, type Chart } from "../figures";
import type { EvaluationView, Metric, MetricInfo, TableTopic, TextTable } from "../generated/score/score.js";
import { Select, Table } from "../ui";
import { useWorkspace } from "../workspace/context";

/** An evaluation, and the index of the model that is on show. */
export type SectionProps = EvaluationView & { model: number };

export function Heading({
  title,
  about,
  children,
}: {
  title: string;
  about?: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <div class="section-head">
      <div class="stack tight">
        <h2>{title}</h2>
        {about && <p class="muted prose wrap">{about}</p>}
      </div>
      {children}
    </div>
  );
}

/** The tables on a topic that are about the model on show, or about no one model. */
export function tablesOn(topic: TableTopic, { presentation, model }: SectionProps): TextTable[] {
  return presentation.tables.filter((table) => table.topic === topic && (table.model ?? model) === model);
}

/** A long table says again what its columns are, about once a screen. */
const ROWS_PER_HEADER = 16;

interface TablesProps {
  tables: TextTable[];
  /** Leaves the title to screen readers, where a heading above says the same. */
  untitled?: boolean;
  /** Draws the first cell of a row. */
  rowHead?: (text: string) => ComponentChildren;
}

/** Tables that Rust has worded and formatted. */
export function Tables({ tables, untitled = false, rowHead = (text) => text }: TablesProps): JSX.Element {
  return (
    <>
      {tables.map(({ title, header, rows, notes }, index) => {
        const align = header.map((_, column) => (column > 0 && isNumeric(rows, column) ? "number" : undefined));
        return (
          <div key={index} class="stack tight">
            {!untitled && <h3 class="wrap">{title}</h3>}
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
                {rows.map(([head = "", ...cells], row) => [
                  row > 0 && row % ROWS_PER_HEADER === 0 && row + ROWS_PER_HEADER / 2 < rows.length && (
                    <tr key="header" class="repeated" aria-hidden="true">
                      {header.map((text, column) => (
                        <td key={column} class={align[column]}>
                          {text}
                        </td>
                      ))}
                    </tr>
                  ),
                  <tr key="row" class={rows[row + 1]?.[0] === head ? "continued" : undefined}>
                    <th scope="row">
                      {rows[row - 1]?.[0] === head ? <span class="visually-hidden">{head}</span> : rowHead(head)}
                    </th>
                    {cells.map((text, column) => (
                      <td key={column} class={align[column + 1]}>
                        {align[column + 1] ? numberCell(text) : text}
                      </td>
                    ))}
                  </tr>,
                ])}
              </tbody>
            </Table>
            {notes.map((note) => (
              <p key={note} class="hint wrap">
                {note}
              </p>
            ))}
          </div>
        );
      })}
    </>
  );
}

function isNumeric(rows: string[][], column: number): boolean {
  const cells = rows.map((row) => row[column] ?? "");
  return cells.some((text) => /^[<+−-]?\s?\d/.test(text)) && cells.every((text) => text.length <= 48);
}

/** "0.91 (0.88 to 0.93) [a]" with the bracket set back and the mark raised, so that the eye can run down the estimates. */
function numberCell(text: string): ComponentChildren {
  const [, value, bracket, marks] = /^(.*?)( \(.*\))?((?: ?\[[a-z]+\])*)$/s.exec(text) ?? [];
  return (
    <>
      {value}
      {marks && <sup>{marks}</sup>}
      {bracket && <span class="interval">{bracket}</span>}
    </>
  );
}

/** Scrolls to a part of the results, and takes the keyboard there too. */
export function goTo(id: string): void {
  const target = document.getElementById(id);
  target?.scrollIntoView();
  target?.focus({ preventScroll: true });
}

/** Figures that are built again only when something in `from` changes. */
export function Figures({ build, from }: { build: () => (Chart | null)[]; from: unknown[] }): JSX.Element | null {
  const charts = useMemo(() => build().filter((chart) => chart !== null), from);
  if (charts.length === 0) return null;
  return (
    <div class="columns wide">
      {charts.map((chart, index) => (
        <Figure key={index} chart={chart} />
      ))}
    </div>
  );
}

interface MetricSelectProps {
  label: string;
  value: Metric;
  /** By default every metric. */
  among?: Metric[];
  hideLabel?: boolean;
  onChange: (metric: Metric) => void;
}

export function MetricSelect({ among, ...select }: MetricSelectProps): JSX.Element {
  const { metrics } = useWorkspace();
  const offered = [...metrics.value.values()].filter(({ metric }) => among?.includes(metric) ?? true);
  return <Select {...select} options={offered.map(({ metric, label }) => [metric, label] as const)} />;
}

const COUNTS = ["tp", "fp", "tn", "fn"];

/** The metrics among `estimates` that a forest plot can show, and which to show: `wanted`, or else the protocol's first. */
export function usePlottable(
  props: SectionProps,
  estimates: object,
  wanted: Metric | undefined,
): [Metric[], MetricInfo | undefined] {
  const { metrics } = useWorkspace();
  const among = [...metrics.value.keys()].filter((metric) => metric in estimates && !COUNTS.includes(metric));
  const { comparison, headlines } = props.evaluation.protocol;
  const first = [wanted, comparison.metric, ...headlines.map(({ metric }) => metric), ...among].find(
    (metric) => metric && among.includes(metric),
  );
  return [among, first ? metrics.value.get(first) : undefined];
}
