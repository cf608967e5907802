/** The marks as a table, each beside its case's truth and score. */
import type { CaseQuery, CaseRow, OutcomeCell } from "../generated/score/score.js";
import { FINDINGS, keyOf } from "../work/marks";
import type { Workspace } from "../workspace/workspace";
import { OUTCOMES } from "./review";

const HEADER = ["case", "patient", "class", "truth", "model", "score", "called", "finding", "note"];

const quoted = (cell: string): string => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);

/** Scores and calls are those of the model under review. A mark on a case that is not scored now has none. */
export async function marksCsv({ work, evaluation, scorer }: Workspace, reviewed: CaseQuery): Promise<string> {
  const [{ marks }, shown] = [work.peek(), evaluation.peek()];
  const found = new Map<string, [CaseRow, OutcomeCell]>();
  for (const [index, { name }] of (shown?.cohort.classes ?? []).entries()) {
    if (![...marks.values()].some((mark) => mark.class === name)) continue;
    const query = {
      model: reviewed.model,
      class: index,
      threshold: index === reviewed.class ? reviewed.threshold : null,
    };
    for (const cell of OUTCOMES) {
      for (const row of await scorer.ask("cases", query, cell))
        found.set(keyOf({ case: row.id, class: name }), [row, cell]);
    }
  }
  const safe = async (text: string): Promise<string> => quoted(await scorer.ask("spreadsheetSafe", text));
  const side = (cell: OutcomeCell | undefined, positive: OutcomeCell[]): string =>
    cell ? (positive.includes(cell) ? "positive" : "negative") : "";
  const lines = [HEADER.join()];
  for (const [key, mark] of [...marks].sort(([one], [other]) => (one < other ? -1 : 1))) {
    const [row, cell] = found.get(key) ?? [];
    const cells = [
      safe(mark.case),
      safe(row?.patient ?? ""),
      safe(mark.class),
      side(cell, ["tp", "fn"]),
      safe(row ? (shown?.models[reviewed.model]?.source_name ?? "") : mark.model),
      Number.isFinite(row?.score) ? row?.score : "",
      side(cell, ["tp", "fp"]),
      mark.finding ? FINDINGS[mark.finding] : "",
      safe(mark.note),
    ];
    lines.push((await Promise.all(cells)).join());
  }
  return `\uFEFF${lines.join("\n")}\n`;
}
