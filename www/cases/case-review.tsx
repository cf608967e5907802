import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { CaseQuery, CaseRow, OutcomeCell } from "../generated/score/score.js";
import { Badge, Button, Checkbox, Dialog, formatCount, Notice } from "../ui";
import { messageOf } from "../work/errors";
import { useWorkspace } from "../workspace/context";
import { CaseBrowser } from "./case-browser";
import "./cases.css";
import { MarksBar } from "./marks-bar";
import { imageFinder } from "./matching";
import { CELLS, CHANGES, markOn, OUTCOMES, type Review } from "./review";
import { SecondLook } from "./second-look";

const isChange = (cell: OutcomeCell): boolean => CHANGES.some((change) => change === cell);

interface Opened {
  query: CaseQuery;
  cell: OutcomeCell;
}

/** The scorer's answer about a cell, with the question it answers. */
interface Answer {
  to: Opened;
  counts?: Partial<Record<OutcomeCell, number>>;
  rows?: CaseRow[];
  imagesOf?: Review["imagesOf"];
  problem?: string;
}

function useAnswer(question: Opened): Answer | undefined {
  const { scorer, work, joined } = useWorkspace();
  const { images } = work.value;
  const [answer, setAnswer] = useState<Answer>();
  useEffect(() => {
    let wanted = true;
    const { query, cell } = question;
    const ask = async (): Promise<Partial<Answer>> => {
      const casesIn = (one: OutcomeCell): Promise<CaseRow[]> => scorer.ask("cases", query, one);
      const rows = await casesIn(cell);
      const counts = isChange(cell)
        ? Object.fromEntries(
            await Promise.all(CHANGES.map(async (change) => [change, (await casesIn(change)).length] as const)),
          )
        : await scorer.ask("tally", query);
      if (images.length === 0) return { counts, rows, imagesOf: () => [] };
      const cases = (await Promise.all(OUTCOMES.map(casesIn))).flat();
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
  }, [question, images, joined.value]);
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
        <div
          class="row"
          role="group"
          aria-label={isChange(question.cell) ? "Change from the reference model" : "Cell of the 2 x 2 table"}
        >
          {(isChange(question.cell) ? CHANGES : OUTCOMES).map((cell) => (
            <button
              key={cell}
              type="button"
              class="button toggle"
              aria-pressed={cell === question.cell}
              onClick={() => (reviewed.value = { ...question, cell })}
            >
              {CELLS[cell].name} {answer?.counts && <strong>{formatCount(answer.counts[cell] ?? 0)}</strong>}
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
  const [isLookingAgain, setLookingAgain] = useState(false);
  const model = question && evaluation.value?.models[question.query.model];
  const className = question && evaluation.value?.cohort.classes[question.query.class]?.name;
  const close = (): void => {
    reviewed.value = null;
    setLookingAgain(false);
  };
  const gone = !model || className == null || !isLive.value;
  useEffect(() => {
    if (gone) close();
  }, [gone, question]);
  if (!question || gone) return null;
  const order = model.kind === "decision" ? "" : ", most confident first";
  return (
    <>
      <Dialog
        wide
        title={`${className}: cases of ${model.name}${order}`}
        onClose={close}
        footer={
          <MarksBar query={question.query}>
            <Button onClick={() => setLookingAgain(true)}>Second look…</Button>
          </MarksBar>
        }
      >
        <Cases
          question={question}
          review={{ className, model: model.source_name, kind: model.kind, cell: question.cell }}
        />
      </Dialog>
      {isLookingAgain && <SecondLook query={question.query} onClose={() => setLookingAgain(false)} />}
    </>
  );
}
