import type { JSX } from "preact";
import type { ColumnRole, FileReading, Preview } from "../generated/score/score.js";
import type { Table as TableInUse } from "../state/tables";
import { Button, choicesOf, Dialog, formatCount, NumberField, plural, Select, Table } from "../ui";
import type { Source } from "../work/work";
import { useWorkspace } from "../workspace/context";
import { Guesses } from "./guesses";
import { FailureNotice } from "./questions";
import { COLUMN_ROLES, ENCODINGS, SCORE_KINDS, SEPARATORS, TABLE_ROLES } from "./words";

/** Each column has a select, and thousands of them would stall the page. */
const MOST_COLUMNS = 120;
/** The roles that several columns of a file can have. */
const SHARED_ROLES: ColumnRole[] = ["truth", "score", "other"];

/** A table's first rows, with all that was detected about it open to change. */
export function FilePreview({ table, onClose }: { table: TableInUse; onClose: () => void }): JSX.Element {
  const { changeReading, joined, previews, readingOf, setRole } = useWorkspace();
  const preview = previews.value.get(table.source);
  const { source } = table;
  const changed = Object.keys(readingOf(source)).length > 0;
  const footer = (
    <>
      <Button disabled={!changed} onClick={() => changeReading(source, undefined)}>
        Detect again
      </Button>
      <Button kind="primary" onClick={onClose}>
        Done
      </Button>
    </>
  );
  return (
    <Dialog wide title={table.source.name} onClose={onClose} footer={footer}>
      <div class="columns">
        <Select
          label="Use this file as"
          value={table.role}
          options={choicesOf(TABLE_ROLES)}
          onChange={(role) => setRole(table, role)}
        />
        {preview && <FileSettings source={source} preview={preview} />}
      </div>
      {preview && <Rows source={source} preview={preview} />}
      <FailureNotice />
      <Guesses guesses={joined.value?.guesses.filter(({ file }) => file === table.source.name) ?? []} />
    </Dialog>
  );
}

const withChoice = (labels: Record<string, string>, value: string): [string, string][] =>
  Object.entries({ ...labels, [value]: labels[value] ?? value });

interface PreviewProps {
  source: Source;
  preview: Preview;
}

function FileSettings({
  source,
  preview: { sheet, sheets, scores, header_line, encoding, separator },
}: PreviewProps): JSX.Element {
  const { changeReading, readingOf } = useWorkspace();
  const changeFile = (fields: Partial<FileReading>): void => changeReading(source, { ...readingOf(source), ...fields });
  return (
    <>
      {sheets.length > 1 && (
        <Select label="Sheet" value={sheet ?? ""} options={sheets} onChange={(name) => changeFile({ sheet: name })} />
      )}
      {scores && (
        <Select
          label="Its numbers are"
          value={scores}
          options={choicesOf(SCORE_KINDS)}
          onChange={(kind) => changeFile({ scores: kind })}
        />
      )}
      {encoding && (
        <Select
          label="Encoding"
          value={encoding}
          options={withChoice(ENCODINGS, encoding)}
          onChange={(name) => changeFile({ encoding: name })}
        />
      )}
      {separator && (
        <Select
          label="Separator"
          value={separator}
          options={withChoice(SEPARATORS, separator)}
          onChange={(name) => changeFile({ separator: name })}
        />
      )}
      <NumberField
        label="Column names are on line"
        hint="0 if the file has none."
        integer
        min={0}
        max={1e6}
        value={header_line}
        onChange={(line) => changeFile({ header_line: line })}
      />
    </>
  );
}

function Rows({ source, preview }: PreviewProps): JSX.Element {
  const { changeReading, readingOf } = useWorkspace();
  const columns = preview.columns.slice(0, MOST_COLUMNS);
  const assign = (column: string, role: ColumnRole): void => {
    const reading = readingOf(source);
    const others = Object.entries(reading.roles ?? {}).filter(
      ([, held]) => held !== role || SHARED_ROLES.includes(role),
    );
    changeReading(source, { ...reading, roles: { ...Object.fromEntries(others), [column]: role } });
  };
  return (
    <div class="preview stack tight">
      <Table label="The first rows, with the role of each column">
        <thead>
          <tr>
            {columns.map(({ name, role }, index) => (
              <th key={index} scope="col" data-role={role}>
                <Select
                  hideLabel
                  label={`Role of ${name}`}
                  value={role}
                  options={choicesOf(COLUMN_ROLES)}
                  onChange={(next) => assign(name, next)}
                />
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {preview.rows.map((row, line) => (
            <tr key={line}>
              {columns.map(({ role }, index) => (
                <td key={index} data-role={role}>
                  {row[index]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </Table>
      <p class="hint">
        {formatCount(preview.rows.length)} of {plural(preview.row_count, "row")};{" "}
        {columns.length < preview.columns.length && `${MOST_COLUMNS} of `}
        {plural(preview.columns.length, "column")}. Shaded columns are scored or joined on; the others can filter cases
        or make subgroups.
      </p>
    </div>
  );
}
