import type { JSX } from "preact";
import type { CaseRow } from "../generated/score/score.js";
import { Field } from "../ui";
import { setMark } from "./marks";
import { FINDINGS, type Finding, type Mark } from "./marks-file";
import { markOn, type Review } from "./review";

/** In the order of their buttons and of the keys 1, 2 and 3. */
export const FINDING_ORDER = Object.keys(FINDINGS) as Finding[];

function amend(row: CaseRow, review: Review, change: Partial<Mark>): void {
  setMark({
    case: row.id,
    class: review.className,
    model: review.model,
    finding: null,
    note: "",
    ...markOn(row, review),
    ...change,
  });
}

/** Gives the case this finding, or takes it away if the case has it. */
export function toggleFinding(row: CaseRow, review: Review, finding: Finding): void {
  amend(row, review, { model: review.model, finding: markOn(row, review)?.finding === finding ? null : finding });
}

/** The reviewer's finding and note on one case. */
export function MarkForm({ row, review }: { row: CaseRow; review: Review }): JSX.Element {
  const mark = markOn(row, review);
  return (
    <section class="stack small" aria-label="Your mark">
      <h3>Your mark</h3>
      <div class="mark-findings">
        {FINDING_ORDER.map((finding, index) => (
          <button
            key={finding}
            type="button"
            class="button small toggle"
            aria-pressed={mark?.finding === finding}
            onClick={() => toggleFinding(row, review, finding)}
          >
            {FINDINGS[finding]}
            <kbd aria-hidden="true" data-key={index + 1} />
          </button>
        ))}
      </div>
      {mark && mark.model !== review.model && <p class="hint wrap">Marked while reviewing {mark.model}.</p>}
      <Field label="Note">
        {(control) => (
          // Spelling services and form history would each take the note out of the page.
          <textarea
            {...control}
            rows={2}
            spellcheck={false}
            autocomplete="off"
            value={mark?.note ?? ""}
            onInput={(event) => amend(row, review, { note: event.currentTarget.value })}
          />
        )}
      </Field>
    </section>
  );
}
