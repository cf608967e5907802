import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { CaseQuery, CaseRow, OutcomeCell, TwoByTwo } from "../generated/score/score.js";
import { evaluation, isLive, messageOf, scorer } from "../state";
import { Badge, Checkbox, Dialog, formatCount, Notice } from "../ui";
import { CaseBrowser } from "./case-browser";
import "./cases.css";
import { MarksBar } from "./marks-bar";
import { CELLS, markOn, type Review } from "./review";

interface Opened {
  query: CaseQuery;
  cell: OutcomeCell;
}

const opened = signal<Opened | null>(null);

/** Opens the cases in one cell of the 2 x 2 table. */
export function openCases(query: CaseQuery, cell: OutcomeCell): void {
  opened.value = { query, cell };
}

/** The scorer's answer about a cell, with the question it answers. */
interface Answer {
  to: Opened;
  counts?: TwoByTwo;
  rows?: CaseRow[];
  problem?: string;
}

function useAnswer(question: Opened): Answer | undefined {
  const [answer, setAnswer] = useState<Answer>();
  useEffect(() => {
    let wanted = true;
    void Promise.all([scorer.ask("tally", question.query), scorer.ask("cases", question.query, question.cell)])
      .then(
        ([counts, rows]) => ({ counts, rows }),
        (error: unknown) => ({ problem: messageOf(error) }),
      )
      .then((found) => wanted && setAnswer({ to: question, ...found }));
    return () => {
      wanted = false;
    };
  }, [question]);
  return answer;
}

function Cases({ question, review }: { question: Opened; review: Review }): JSX.Element {
  const answer = useAnswer(question);
  const [onlyMarked, setOnlyMarked] = useState(false);
  const { rows: all, problem } = answer?.to === question ? answer : ({} as Partial<Answer>);
  // Filtered once, so that a case does not vanish while its mark is being changed.
  const rows = useMemo(() => (onlyMarked ? all?.filter((row) => markOn(row, review)) : all), [all, onlyMarked]);
  const { threshold } = question.query;
  return (
    <>
      <div class="case-filters row spread">
        <div class="row" role="group" aria-label="Cell of the 2 x 2 table">
          {(Object.keys(CELLS) as OutcomeCell[]).map((cell) => (
            <button
              key={cell}
              type="button"
              class="button toggle"
              aria-pressed={cell === question.cell}
              onClick={() => openCases(question.query, cell)}
            >
              {CELLS[cell].name} {answer?.counts && <strong>{formatCount(answer.counts[cell])}</strong>}
            </button>
          ))}
          {threshold !== null && <Badge tone="warning">Exploratory threshold {Number(threshold.toPrecision(3))}</Badge>}
        </div>
        <Checkbox label="Only marked cases" checked={onlyMarked} onChange={setOnlyMarked} />
      </div>
      {rows && rows.length > 0 ? (
        <CaseBrowser key={`${question.cell} ${onlyMarked}`} rows={rows} review={review} />
      ) : (
        <div class="case-browser empty">
          {problem ? (
            <Notice tone="error">{problem}</Notice>
          ) : (
            <p class="muted" role="status">
              {!rows
                ? "Finding the cases…"
                : onlyMarked
                  ? "No case in this cell is marked."
                  : "No case falls in this cell."}
            </p>
          )}
        </div>
      )}
    </>
  );
}

/** The dialog that `openCases` opens. Mount it once. */
export function CaseReview(): JSX.Element | null {
  const question = opened.value;
  const model = question && evaluation.value?.models[question.query.model];
  const className = question && evaluation.value?.cohort.classes[question.query.class]?.name;
  const close = (): void => {
    opened.value = null;
  };
  const gone = !model || className == null || !isLive.value;
  useEffect(() => {
    if (gone) close();
  }, [gone, question]);
  if (!question || gone) return null;
  const order = model.kind === "decision" ? "" : ", most confident first";
  return (
    <Dialog wide title={`${className}: cases of ${model.name}${order}`} onClose={close} footer={<MarksBar />}>
      <Cases
        question={question}
        review={{ className, model: model.source_name, kind: model.kind, cell: question.cell }}
      />
    </Dialog>
  );
}
