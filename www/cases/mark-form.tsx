import type { JSX } from "preact";
import type { CaseRow } from "../generated/score/score.js";
import { Field } from "../ui";
import type { Finding, Mark } from "../work/marks";
import { FINDINGS, withMark } from "../work/marks";
import { useWorkspace } from "../workspace/context";
import { markOn, type Review } from "./review";

/** In the order of their buttons and of the keys 1, 2 and 3. */
export const FINDING_ORDER = Object.keys(FINDINGS) as Finding[];

export function useMarking(review: Review) {
  const { change, work } = useWorkspace();
  const amend = (row: CaseRow, fields: Partial<Mark>, repeated?: string): void => {
    const blank: Mark = { case: row.id, class: review.className, model: review.model, finding: null, note: "" };
    change(
      "the mark",
      ({ marks }) => ({ marks: withMark(marks, { ...blank, ...markOn(marks, row, review), ...fields }) }),
      repeated,
    );
  };
  return {
    /** Gives the case this finding, or takes it away if the case has it. */
    toggleFinding: (row: CaseRow, finding: Finding): void =>
      amend(row, {
        model: review.model,
        finding: markOn(work.peek().marks, row, review)?.finding === finding ? null : finding,
      }),
    setNote: (row: CaseRow, note: string): void => amend(row, { note }, `note on ${row.id}`),
  };
}

/** The reviewer's finding and note on one case. */
export function MarkForm({ row, review }: { row: CaseRow; review: Review }): JSX.Element {
  const { work } = useWorkspace();
  const { toggleFinding, setNote } = useMarking(review);
  const mark = markOn(work.value.marks, row, review);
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
            onClick={() => toggleFinding(row, finding)}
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
            onInput={(event) => setNote(row, event.currentTarget.value)}
          />
        )}
      </Field>
    </section>
  );
}
