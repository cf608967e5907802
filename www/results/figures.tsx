/** The figures of the evaluation on show, which the worker that holds it draws. */
import type { ReadonlySignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Figure, type LivePoint } from "../figures";
import type { DrawnFigure, Evaluation, FigurePlan } from "../generated/score/score.js";
import { messageOf } from "../work/errors";
import { Notice } from "../ui";
import { useWorkspace } from "../workspace/context";

/** `class` asks for every figure of one class. */
type Plan = FigurePlan | { kind: "class"; model: number; class: number };

interface FiguresProps {
  evaluation: Evaluation;
  plans: Plan[];
  point?: ReadonlySignal<LivePoint | null>;
}

interface Answer {
  evaluation: Evaluation;
  asked: string;
  figures: DrawnFigure[];
  about?: string | undefined;
  problem?: string;
}

export function Figures({ evaluation, plans, point }: FiguresProps): JSX.Element | null {
  const workspace = useWorkspace();
  const [answer, setAnswer] = useState<Answer>();
  const asked = JSON.stringify(plans);

  useEffect(() => {
    let wanted = true;
    const { scorer, phase } = workspace;
    // While other tables are scored the worker holds no evaluation, or the next one, for which this is asked again.
    const isCurrent = (): boolean => wanted && workspace.evaluation.peek() === evaluation && phase.peek() !== "scoring";
    const draw = (plan: Plan): Promise<DrawnFigure[]> => {
      const { kind, model, class: index, column, metric } = { model: 0, class: 0, column: 0, metric: "", ...plan };
      return scorer.ask("figures", kind, model, index, column, metric);
    };
    const { classes } = evaluation.cohort;
    const about = classes.length > 1 ? classes[plans.find((plan) => plan.kind === "class")?.class ?? -1]?.name : "";
    if (isCurrent()) {
      Promise.all(plans.map(draw)).then(
        (drawn) => isCurrent() && setAnswer({ evaluation, asked, about, figures: drawn.flat() }),
        (error: unknown) => isCurrent() && setAnswer({ evaluation, asked, figures: [], problem: messageOf(error) }),
      );
    }
    return () => {
      wanted = false;
    };
  }, [evaluation, asked]);

  const isBehind = answer?.evaluation !== evaluation || answer.asked !== asked;
  if (answer?.problem) return <Notice tone="error">The figures could not be drawn. {answer.problem}</Notice>;
  if (plans.length === 0 || (!isBehind && answer.figures.length === 0)) return null;
  return (
    <div class="columns wide" aria-busy={isBehind}>
      {answer?.figures.map((figure, index) => (
        <Figure key={index} figure={figure} about={answer.about} point={isBehind ? undefined : point} />
      ))}
    </div>
  );
}
