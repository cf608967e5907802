/** "Plan a study": how many cases to collect, before there is any file. */
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Block, Planned, PlanRequest } from "../generated/score/score.js";
import { Tables } from "../results/tables";
import { Button, Dialog, download, Notice } from "../ui";
import { useWorkspace } from "../workspace/context";
import { PilotPicker, type ChosenPilot } from "./pilot-picker";
import { inPlainWords, PlanForm } from "./plan-form";

const EXAMPLE: PlanRequest = { prevalence: 0.1, sensitivity: 0.9, specificity: 0.85, half_width: 0.05 };
const FROM_A_PILOT = { prevalence: null, sensitivity: null, specificity: null, auroc: null, cases_per_patient: null };

/** The button and its dialog. What was typed outlives closing it. */
export function PlanButton(look: { label?: string; class?: string }): JSX.Element {
  const { scorer } = useWorkspace();
  const [open, setOpen] = useState(false);
  const [request, setRequest] = useState(EXAMPLE);
  const [pilot, setPilot] = useState<ChosenPilot>();
  const [answer, setAnswer] = useState<Planned | string>();

  useEffect(() => {
    if (!open) return;
    let current = true;
    void scorer
      .ask("planStudy", request, pilot?.file ?? null)
      .catch(inPlainWords)
      .then((found) => current && setAnswer(found));
    return () => (current = false);
  }, [open, request, pilot]);

  const choosePilot = (chosen?: ChosenPilot): void => {
    if (chosen && !pilot) setRequest({ ...request, ...FROM_A_PILOT });
    setPilot(chosen);
  };
  const planned = typeof answer === "object" ? answer : undefined;
  // Leaving a box for this button changes the request, so the file is made from the request and not from what is on show.
  const save = (name: string, form: "csv" | "markdown" | "docx"): void => {
    const contentOf = async ({ files, document }: Planned): Promise<BlobPart> =>
      form === "docx" ? scorer.ask("writeReport", form, null, JSON.stringify([document]), 0) : files[form];
    void scorer
      .ask("planStudy", request, pilot?.file ?? null)
      .then(contentOf)
      .then(
        (content) => download(name, content),
        (error: unknown) => setAnswer(inPlainWords(error)),
      );
  };
  const footer = (
    <>
      <Button disabled={!planned} onClick={() => save("study-plan.csv", "csv")}>
        Plan (CSV)
      </Button>
      <Button disabled={!planned} onClick={() => save("study-plan.md", "markdown")}>
        Plan (Markdown)
      </Button>
      <Button disabled={!planned} onClick={() => save("study-plan.docx", "docx")}>
        Plan (Word)
      </Button>
    </>
  );
  return (
    <>
      <button type="button" class={look.class ?? "link"} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {look.label ?? "Plan a study"}
      </button>
      {open && (
        <Dialog title="Plan a study" wide footer={footer} onClose={() => setOpen(false)}>
          {request === EXAMPLE && <Notice>These numbers are a synthetic example. Replace them with your own.</Notice>}
          <div class="columns wide">
            <div class="stack">
              <PlanForm request={request} hasPilot={pilot !== undefined} onChange={setRequest} />
              <PilotPicker pilot={pilot} onChange={choosePilot} />
            </div>
            <div class="stack">
              {typeof answer === "string" && <Notice tone="error">{answer}</Notice>}
              {planned?.document.sections.map(({ title, blocks }) => [<h3>{title}</h3>, blocks.map(draw)])}
            </div>
          </div>
        </Dialog>
      )}
    </>
  );
}

function draw(block: Block): ComponentChildren {
  if (block.kind === "table") return <Tables tables={[block.table]} />;
  if (block.kind === "paragraph") {
    return (
      <p class="lede" role="status">
        {block.text}
      </p>
    );
  }
  return (
    block.kind === "list" && (
      <ul class="small">
        {block.items.map((item) => (
          <li key={item}>{item}</li>
        ))}
      </ul>
    )
  );
}
