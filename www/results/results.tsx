import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Decision, hasDecision } from "../decide/decision";
import { prepareNumbers } from "../figures";
import type { EvaluationView } from "../generated/score/score.js";
import { Button, Select } from "../ui";
import { useWorkspace } from "../workspace/context";
import { Analysis } from "./analysis";
import { Calls } from "./calls";
import { Classes, MoreMetrics } from "./classes";
import { Downloads } from "./downloads";
import { Ledger } from "./ledger";
import { Models } from "./models";
import "./results.css";
import { goTo, type SectionProps } from "./section";
import { Subgroups } from "./subgroups";
import { Summary } from "./summary";

interface Part {
  name: string;
  title?: string;
  Content: (props: SectionProps & { id: string; title: string }) => JSX.Element;
  applies?: (shown: EvaluationView, isLive: boolean) => boolean;
}

const PARTS: Part[] = [
  { name: "Summary", Content: Summary },
  { name: "Models", Content: Models, applies: ({ evaluation }) => evaluation.leaderboard !== null },
  { name: "Decision", Content: Decision, applies: hasDecision },
  { name: "Threshold", Content: Calls },
  { name: "Classes", Content: Classes, applies: ({ evaluation }) => evaluation.cohort.classes.length > 1 },
  { name: "Metrics", Content: MoreMetrics },
  {
    name: "Subgroups",
    Content: Subgroups,
    applies: ({ evaluation }, isLive) => isLive || evaluation.subgroups.length > 0,
  },
  { name: "Ledger", Content: Ledger },
  { name: "Report", Content: Downloads },
];

/** The sections of the document that those parts show, or that only the report needs. */
const SHOWN = [
  "summary",
  "cases",
  "models",
  "results",
  "decision",
  "figures",
  "subgroups",
  "limits",
  "methods",
  "record",
];

/** Any other section follows the comparison of models, as it stands. */
function partsOf(shown: EvaluationView, isLive: boolean): Part[] {
  const others = shown.presentation.document.sections.filter(({ id }) => !SHOWN.includes(id));
  const added = others.map(({ id, title }) => ({
    name: id.charAt(0).toUpperCase() + id.slice(1),
    Content: Analysis,
    title,
  }));
  return PARTS.toSpliced(2, 0, ...added).filter(({ applies }) => applies?.(shown, isLive) ?? true);
}

export function Results(): JSX.Element | null {
  const { modelIndex, view, wantedModel, isLive } = useWorkspace();
  const shown = view.value;
  if (!shown) return null;
  const parts = partsOf(shown, isLive.value);
  const models = shown.evaluation.models.map(({ name }, index) => [String(index), name] as const);
  return (
    <>
      <div class="results-bar">
        <Contents names={parts.map(({ name }) => name)} />
        <Status />
        {models.length > 1 && (
          <Select
            label="Showing"
            value={String(modelIndex.value)}
            options={models}
            onChange={(index) => (wantedModel.value = Number(index))}
          />
        )}
      </div>
      <div class="results">
        {parts.map((part) => (
          <Staged key={part.name} part={part} shown={shown} model={modelIndex.value} />
        ))}
      </div>
    </>
  );
}

/** A button for each section, with the one that is being read marked. */
function Contents({ names }: { names: string[] }): JSX.Element {
  const [current, setCurrent] = useState("summary");
  useEffect(() => {
    const mark = (entries: IntersectionObserverEntry[]): void =>
      entries.forEach(({ isIntersecting, target }) => isIntersecting && setCurrent(target.id));
    const observer = new IntersectionObserver(mark, { rootMargin: "-30% 0px -69%" });
    document.querySelectorAll(".results > section").forEach((section) => observer.observe(section));
    return () => observer.disconnect();
  }, [names.join()]);
  return (
    <nav aria-label="Results">
      {names.map((name) => (
        <Button
          key={name}
          kind="quiet"
          aria-current={name.toLowerCase() === current}
          onClick={() => goTo(name.toLowerCase())}
        >
          {name}
        </Button>
      ))}
    </nav>
  );
}

function Status(): JSX.Element {
  const { isFinal, phase } = useWorkspace();
  const working = phase.value === "resampling" ? "Computing intervals…" : "Updating…";
  return (
    <span class="hint" role="status">
      {isFinal.value ? <span class="visually-hidden">The results are final.</span> : working}
    </span>
  );
}

let lastFrame = Promise.resolve();

/** Resolves in a frame that no earlier caller has. A hidden tab has no frames, so there a timer stands in. */
function ownFrame(): Promise<void> {
  return (lastFrame = lastFrame.then(
    () =>
      new Promise((resolve) => {
        requestAnimationFrame(() => setTimeout(resolve));
        setTimeout(resolve, 200);
      }),
  ));
}

/** Each section takes up a new result in a frame of its own: laying them all out at once would hold up the page. */
function Staged({ part, shown, model }: { part: Part; shown: EvaluationView; model: number }): JSX.Element {
  const { phase } = useWorkspace();
  const id = part.name.toLowerCase();
  const [drawn, setDrawn] = useState<{ shown: EvaluationView; model: number; content: JSX.Element }>();
  useEffect(() => {
    let wanted = true;
    const content = <part.Content {...shown} model={model} id={id} title={part.title ?? part.name} />;
    void Promise.all([prepareNumbers(), ownFrame()]).then(() => wanted && setDrawn({ shown, model, content }));
    return () => {
      wanted = false;
    };
  }, [id, shown, model]);
  const behind = phase.value === "scoring" || drawn?.shown !== shown || drawn.model !== model;
  return (
    <section id={id} class="card stack loose" tabIndex={-1} hidden={!drawn} aria-busy={behind}>
      {drawn?.content}
    </section>
  );
}
