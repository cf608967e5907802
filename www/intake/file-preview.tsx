import type { JSX } from "preact";
import type { ColumnRole, FileReading, Preview } from "../generated/score/score.js";
import { changeProtocol, joined, protocol, scorer } from "../state";
import { reread } from "../state/analysis";
import { previews } from "../state/previews";
import { setRole, type AddedTable } from "../state/tables";
import { Button, choicesOf, Dialog, formatCount, NumberField, plural, Select, Table } from "../ui";
import { Guesses } from "./guesses";
import { FailureNotice } from "./next-step";
import { COLUMN_ROLES, SCORE_KINDS, TABLE_ROLES } from "./words";

/** Each column has a select, and thousands of them would stall the page. */
const MOST_COLUMNS = 120;

function changeFile(file: string, change: Partial<FileReading>): void {
  changeProtocol(({ reading: { files } }) => {
    files[file] = { sheet: null, header_line: null, scores: null, roles: {}, ...files[file], ...change };
  });
}

/** A table's first rows, with all that was detected about it open to change. */
export function FilePreview({ table, onClose }: { table: AddedTable; onClose: () => void }): JSX.Element {
  const preview = previews.value.get(table.source);
  const changed = preview && protocol.value?.reading.files[preview.file];
  const undo = (): void => changeProtocol(({ reading }) => preview && delete reading.files[preview.file]);
  const footer = (
    <>
      <Button disabled={!changed} onClick={undo}>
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
        {preview && <FileSettings preview={preview} />}
      </div>
      {preview && <Rows preview={preview} />}
      <FailureNotice />
      <Guesses guesses={joined.value?.guesses.filter(({ file }) => file === table.source.name) ?? []} />
    </Dialog>
  );
}

function FileSettings({ preview: { file, sheet, sheets, scores, header_line } }: { preview: Preview }): JSX.Element {
  return (
    <>
      {sheets.length > 1 && (
        <Select
          label="Sheet"
          value={sheet ?? ""}
          options={sheets}
          onChange={(name) => changeFile(file, { sheet: name })}
        />
      )}
      {scores && (
        <Select
          label="Its numbers are"
          value={scores}
          options={choicesOf(SCORE_KINDS)}
          onChange={(kind) => changeFile(file, { scores: kind })}
        />
      )}
      <NumberField
        label="Column names are on line"
        hint="0 if the file has none."
        integer
        min={0}
        max={1e6}
        value={header_line}
        onChange={(line) => changeFile(file, { header_line: line })}
      />
    </>
  );
}

function Rows({ preview }: { preview: Preview }): JSX.Element {
  const columns = preview.columns.slice(0, MOST_COLUMNS);
  const assign = (column: string, role: ColumnRole): void =>
    reread((current) => scorer.ask("setColumnRole", current, preview.file, column, role));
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
