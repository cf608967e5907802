import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Evaluation, Guess, LeakedIds, LeftOutRow } from "../generated/score/score.js";
import { Guesses } from "../intake/guesses";
import { Button, Disclosure, download, formatCount, plural, Table } from "../ui";
import { useWorkspace } from "../workspace/context";
import { Figures } from "./figures";
import { Heading, plansOf, tablesOn, type SectionProps } from "./section";
import { Tables } from "./tables";

const PAGE_ROWS = 25;

export function Ledger(props: SectionProps): JSX.Element {
  const { isLive, joined } = useWorkspace();
  const { evaluation } = props;
  const anyLeftOut = evaluation.ledger.tables.some(({ total, scored }) => scored < total);
  return (
    <>
      <Heading title="Ledger" about="Every row is accounted for: scored, or left out with a reason." />
      <Figures evaluation={evaluation} plans={plansOf(props, "cases")} />
      <Tables untitled tables={tablesOn("flow", props)} />
      <div class="stack">
        {anyLeftOut && isLive.value && (
          <Disclosure summary="List the rows left out">
            <LeftOut evaluation={evaluation} />
          </Disclosure>
        )}
        {joined.value && <Leaks {...joined.value.leaked_ids} />}
        <Disclosure summary="Labels by class">
          <Tables untitled tables={tablesOn("cohort", props)} />
        </Disclosure>
      </div>
      {joined.value && <Readings guesses={joined.value.guesses} />}
    </>
  );
}

function LeftOut({ evaluation }: { evaluation: Evaluation }): JSX.Element {
  const { attempt, isFinal, scorer } = useWorkspace();
  const [start, setStart] = useState(0);
  const [rows, setRows] = useState<LeftOutRow[]>([]);
  const total = evaluation.ledger.tables.reduce((sum, table) => sum + table.total - table.scored, 0);
  const from = start < total ? start : 0;
  useEffect(() => attempt(async () => setRows(await scorer.ask("leftOut", from, PAGE_ROWS))), [evaluation, from]);
  const save = async (): Promise<void> => download("left-out-rows.csv", await scorer.ask("leftOutCsv"));
  return (
    <>
      <div class="row spread">
        <div class="row">
          <Button small disabled={from === 0} onClick={() => setStart(from - PAGE_ROWS)}>
            Previous
          </Button>
          <Button small disabled={from + PAGE_ROWS >= total} onClick={() => setStart(from + PAGE_ROWS)}>
            Next
          </Button>
          <span class="hint" role="status">
            {formatCount(from + 1)} to {formatCount(Math.min(total, from + PAGE_ROWS))} of {formatCount(total)}
          </span>
        </div>
        <div class="row">
          <span class="hint">Holds case ids and file names.</span>
          <Button small disabled={!isFinal.value} onClick={() => attempt(save)}>
            Left-out rows (CSV)
          </Button>
        </div>
      </div>
      <Table label="Rows left out">
        <thead>
          <tr>
            <th scope="col">Id</th>
            <th scope="col">File</th>
            <th scope="col" class="number">
              Line
            </th>
            <th scope="col">Reason</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ id, file, line, text }, index) => (
            <tr key={index}>
              <td class="wrap">{id}</td>
              <td class="wrap">{file}</td>
              <td class="number">{formatCount(line)}</td>
              <td>{text}</td>
            </tr>
          ))}
        </tbody>
      </Table>
    </>
  );
}

const MOST_LEAKS = 500;

/** Who is behind a leakage warning, which itself names nobody. */
function Leaks({ patients, files, duplicate_images }: LeakedIds): JSX.Element {
  const lists: [string, string[]][] = [
    [`${plural(patients.length, "patient")} also in the training list`, patients],
    [`${plural(files.length, "file name")} also in the training list`, files],
    [`${plural(duplicate_images.length, "set")} of identical images`, duplicate_images.map((ids) => ids.join(" = "))],
  ];
  return (
    <>
      {lists.map(
        ([summary, ids]) =>
          ids.length > 0 && (
            <Disclosure key={summary} summary={summary}>
              <p class="small wrap">
                {ids.slice(0, MOST_LEAKS).join("; ")}
                {ids.length > MOST_LEAKS && `; and ${formatCount(ids.length - MOST_LEAKS)} more`}
              </p>
            </Disclosure>
          ),
      )}
    </>
  );
}

function Readings({ guesses }: { guesses: Guess[] }): JSX.Element | null {
  if (guesses.length === 0) return null;
  const alike = new Map<string, string[]>();
  for (const name of new Set(guesses.map(({ file }) => file))) {
    const reading = guesses.flatMap(({ file, text }) => (file === name ? [text] : [])).join("\n");
    alike.set(reading, [...(alike.get(reading) ?? []), name]);
  }
  return (
    <div id="readings" class="stack" tabIndex={-1}>
      <h3>How the files were read</h3>
      {[...alike].map(([reading, names]) => (
        <div key={reading}>
          <h4 class="small muted wrap">{names.join(", ") || "All files"}</h4>
          <Guesses guesses={guesses.filter(({ file }) => names.includes(file))} />
        </div>
      ))}
    </div>
  );
}
