/** One step, whichever it is: its files and choices, its questions, its result and where that goes next. */
import type { JSX } from "preact";
import { example, STEPS_WITH_EXAMPLES } from "../examples";
import type { Step, StepOutcome } from "../generated/score/score.js";
import { ChoiceButtons, GuessList } from "../intake/guesses";
import { DocumentBlocks } from "../results/blocks";
import { SaveProtocolButton } from "../results/downloads";
import { Heading } from "../results/section";
import { inWords } from "../settings/wording";
import { Button, Disclosure, Notice } from "../ui";
import { placesOf } from "../work/places";
import { useWorkspace } from "../workspace/context";
import { Choices } from "./choices";
import { StepDownload } from "./final-action";
import { Onward } from "./onward";
import { SiteSummaryButton } from "./site-summary";
import { Slot } from "./slot";
import { PURPOSES } from "./words";

/** Sections that wait behind their title. */
const FOLDED = ["methods", "record"];

export function StepView({ step }: { step: Step }): JSX.Element {
  const { addFiles, hasFiles, steps, view, work } = useWorkspace();
  const route = (!hasFiles.value || work.value.isExample) && STEPS_WITH_EXAMPLES.find((one) => one === step);
  const { columns, isPending, missing, outcome, protocol } = steps[step];
  return (
    <>
      <section id="step" class="card stack loose" tabIndex={-1}>
        <Heading {...PURPOSES[step]}>
          {route && missing.value.length > 0 && (
            <Button onClick={() => void addFiles(example(route))}>Try an example</Button>
          )}
        </Heading>
        <div class="columns wide">
          {placesOf(step).map((place) => (
            <Slot key={place} place={place} />
          ))}
          {step === "pool" && view.value && <SiteSummaryButton />}
        </div>
        {protocol.value && missing.value.length === 0 && (
          <div class="stack">
            <Choices form={step} plan={protocol.value} columns={columns.value} />
          </div>
        )}
      </section>
      <Progress step={step} />
      {outcome.value && (
        <div class="results" aria-busy={isPending.value}>
          <Result step={step} outcome={outcome.value} />
        </div>
      )}
    </>
  );
}

/** That the step is running, or what keeps it from a result. */
function Progress({ step }: { step: Step }): JSX.Element {
  const { run, steps } = useWorkspace();
  const { exempt, failure, isFinal, isPending, misfits, retry, stop } = steps[step];
  const isIndexing = run.progress.value?.task === "index";
  const failed = failure.value;
  const waysOut = (failed ? misfits(failed) : []).map((setting) => {
    const { name, value } = inWords(setting);
    return (
      <Button key={name} onClick={() => failed && exempt(setting, failed)}>
        Do without “{name}: {value}” in this step
      </Button>
    );
  });
  return (
    <>
      <div class={isPending.value ? "row working" : "visually-hidden"}>
        <span class="muted" role="status">
          {isPending.value && (isIndexing ? "Reading the images’ headers…" : "Working…")}
          {isFinal.value && "The results are final."}
        </span>
        {isPending.value && (
          <Button kind="quiet" small onClick={isIndexing ? run.cancel : stop}>
            Stop
          </Button>
        )}
      </div>
      {failed?.choices[0] && (
        <div role="alert">
          <Notice tone="warning" title="One question first" actions={[<ChoiceButtons questions={[failed]} />, waysOut]}>
            {failed.text}
          </Notice>
        </div>
      )}
      {failed?.choices.length === 0 && (
        <Notice
          tone={failed.isUnfinished ? "info" : "error"}
          title="No result yet"
          actions={failed.passing ? <Button onClick={retry}>Try again</Button> : waysOut[0] && waysOut}
        >
          {failed.text}
        </Notice>
      )}
    </>
  );
}

function Result({ step, outcome }: { step: Step; outcome: StepOutcome }): JSX.Element {
  const { sections } = outcome.document;
  const [first, ...others] = sections.filter(({ id }) => !FOLDED.includes(id));
  const card = ({ id, title, blocks }: (typeof sections)[number]): JSX.Element => (
    <section key={id} id={`step-${id}`} class="card stack loose">
      <Heading title={title} />
      <DocumentBlocks blocks={blocks} />
    </section>
  );
  // The way on comes after the summary, or first where the whole result is one section.
  return (
    <>
      {outcome.alarm && (
        <Notice tone="error" title="Alarm">
          {outcome.alarm}
        </Notice>
      )}
      {others[0] && first && card(first)}
      <Onward step={step} outcome={outcome} />
      {others[0] ? others.map(card) : first && card(first)}
      <HowRead step={step} outcome={outcome} />
      <section class="card stack">
        <Heading title="Keep this work" />
        {sections
          .filter(({ id }) => FOLDED.includes(id))
          .map(({ id, title, blocks }) => (
            <Disclosure key={id} summary={title}>
              <DocumentBlocks blocks={blocks} />
            </Disclosure>
          ))}
        <div class="keepsakes">
          <SaveProtocolButton />
          <p class="hint">These choices and answers, to take this step again here or on the command line.</p>
          <StepDownload step={step} name={`${step === "agree" ? "agreement" : step}.json`} content={({ json }) => json}>
            Results (JSON)
          </StepDownload>
          <p class="hint">These results, without any id or name.</p>
        </div>
      </section>
    </>
  );
}

function HowRead({ step, outcome: { guesses, remarks } }: { step: Step; outcome: StepOutcome }): JSX.Element | null {
  const { ownerOf } = useWorkspace().steps[step];
  if (guesses.length + remarks.length === 0) return null;
  return (
    <section id="step-reading" class="card stack">
      <Heading title="How the files were read" about="This may name files and readers, so it is in no download." />
      <GuessList
        remarks={remarks}
        questions={guesses.map(({ text, choices, file }) => ({ text, choices, owner: ownerOf(file), step }))}
      />
    </section>
  );
}
