import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { CaseQuery, CaseRow, OutcomeCell, TwoByTwo } from "../generated/score/score.js";
import { Badge, Checkbox, Dialog, formatCount, Notice } from "../ui";
import { messageOf } from "../work/store";
import { useWorkspace } from "../workspace/context";
import { CaseBrowser } from "./case-browser";
import "./cases.css";
import { MarksBar } from "./marks-bar";
import { imageFinder } from "./matching";
import { CELLS, markOn, type Review } from "./review";

const ALL_CELLS = Object.keys(CELLS) as OutcomeCell[];

interface Opened {
  query: CaseQuery;
  cell: OutcomeCell;
}

/** The scorer's answer about a cell, with the question it answers. */
interface Answer {
  to: Opened;
  counts?: TwoByTwo;
  rows?: CaseRow[];
  imagesOf?: Review["imagesOf"];
  problem?: string;
}

function useAnswer(question: Opened): Answer | undefined {
  const { scorer, work } = useWorkspace();
  const { images } = work.value;
  const [answer, setAnswer] = useState<Answer>();
  useEffect(() => {
    let wanted = true;
    const { query, cell } = question;
    const ask = async (): Promise<Partial<Answer>> => {
      const [counts, rows] = await Promise.all([scorer.ask("tally", query), scorer.ask("cases", query, cell)]);
      if (images.length === 0) return { counts, rows, imagesOf: () => [] };
      const others = await Promise.all(
        ALL_CELLS.filter((other) => other !== cell).map((other) => scorer.ask("cases", query, other)),
      );
      const cases = rows.concat(...others);
      const named = new Set(cases.flatMap(({ id, images }) => [id, ...images]));
      const leftOut = [...new Set((await scorer.ask("leftOut")).map(({ id }) => id))].filter((id) => !named.has(id));
      return { counts, rows, imagesOf: imageFinder(images, [...cases, ...leftOut.map((id) => ({ id, images: [] }))]) };
    };
    void ask()
      .catch((error: unknown) => ({ problem: messageOf(error) }))
      .then((found) => wanted && setAnswer({ to: question, ...found }));
    return () => {
      wanted = false;
    };
  }, [question, images]);
  return answer;
}

function Cases({ question, review }: { question: Opened; review: Omit<Review, "imagesOf"> }): JSX.Element {
  const { reviewed, work } = useWorkspace();
  const answer = useAnswer(question);
  const [onlyMarked, setOnlyMarked] = useState(false);
  const { rows: all, imagesOf, problem } = answer?.to === question ? answer : ({} as Partial<Answer>);
  // Filtered once, so that a case does not vanish while its mark is being changed.
  const rows = useMemo(
    () => (onlyMarked ? all?.filter((row) => markOn(work.peek().marks, row, review)) : all),
    [all, onlyMarked],
  );
  const { threshold } = question.query;
  return (
    <>
      <div class="case-filters row spread">
        <div class="row" role="group" aria-label="Cell of the 2 x 2 table">
          {ALL_CELLS.map((cell) => (
            <button
              key={cell}
              type="button"
              class="button toggle"
              aria-pressed={cell === question.cell}
              onClick={() => (reviewed.value = { ...question, cell })}
            >
              {CELLS[cell].name} {answer?.counts && <strong>{formatCount(answer.counts[cell])}</strong>}
            </button>
          ))}
          {threshold !== null && <Badge tone="warning">Exploratory threshold {Number(threshold.toPrecision(3))}</Badge>}
        </div>
        <Checkbox label="Only marked cases" checked={onlyMarked} onChange={setOnlyMarked} />
      </div>
      {rows && imagesOf && rows.length > 0 ? (
        <CaseBrowser key={`${question.cell} ${onlyMarked}`} rows={rows} review={{ ...review, imagesOf }} />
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

/** The cases of the `reviewed` cell. Mount it once. */
export function CaseReview(): JSX.Element | null {
  const { evaluation, isLive, reviewed } = useWorkspace();
  const question = reviewed.value;
  const model = question && evaluation.value?.models[question.query.model];
  const className = question && evaluation.value?.cohort.classes[question.query.class]?.name;
  const close = (): void => {
    reviewed.value = null;
  };
  const gone = !model || className == null || !isLive.value;
  useEffect(() => {
    if (gone) close();
  }, [gone, question]);
  if (!question || gone) return null;
  const order = model.kind === "decision" ? "" : ", most confident first";
  return (
    <Dialog
      wide
      title={`${className}: cases of ${model.name}${order}`}
      onClose={close}
      footer={<MarksBar query={question.query} />}
    >
      <Cases
        question={question}
        review={{ className, model: model.source_name, kind: model.kind, cell: question.cell }}
      />
    </Dialog>
  );
}
