/** The files that a step made, and the one click that hands each to the next step. */
import type { JSX } from "preact";
import type { Step, StepOutcome } from "../generated/score/score.js";
import { Heading } from "../results/section";
import { useWorkspace } from "../workspace/context";
import { FinalAction, StepDownload } from "./final-action";

interface Way {
  label: string;
  hint: string;
  go: () => void;
}

function useWays(step: Step, outcome: StepOutcome): Way[] {
  const { handDisputed, handReadings, handSample, handTruth, outdated } = useWorkspace();
  if (step === "sample") {
    // Only the notice of the change may replace a sample that is being read.
    if (outdated.value.some((one) => one.step === step)) return [];
    return [
      {
        label: "Read these cases",
        hint: "Makes a worklist of them. Score is given the weights, for when the truth is made.",
        go: () => handSample("read"),
      },
      {
        label: "Weight the score by this sample",
        hint: "If the truth of these cases is made elsewhere.",
        go: () => handSample("score"),
      },
    ];
  }
  if (step !== "agree") return [];
  const made = (kind: string): string => outcome.files.find((file) => file.kind === kind)?.text.trim() ?? "";
  return [
    made("disputed").includes("\n") && {
      label: "Adjudicate the disputed cases",
      hint: "Makes a worklist of them. Until they are settled, they have no truth and are not scored.",
      go: handDisputed,
    },
    made("truth") !== "" && {
      label: "Score against this truth",
      hint: "The report will state how it was made.",
      go: () => handTruth("score"),
    },
    {
      label: "Set the model against these readers",
      hint: "Readers who made the truth are flattered by it, and the result will say so.",
      go: handReadings,
    },
  ].filter((way) => way !== false);
}

export function Onward({ step, outcome }: { step: Step; outcome: StepOutcome }): JSX.Element | null {
  const ways = useWays(step, outcome);
  if (ways.length + outcome.files.length === 0) return null;
  return (
    <section id="step-next" class="card stack">
      <Heading title="What next" />
      <div class="keepsakes">
        {ways.map(({ label, hint, go }, at) => [
          <FinalAction key={label} step={step} kind={at === 0 ? "primary" : "plain"} onPress={go}>
            {label}
          </FinalAction>,
          <p key={hint} class="hint">
            {hint}
          </p>,
        ])}
        {outcome.files.map(({ kind, label, name, holds_ids }) => [
          <StepDownload
            key={kind}
            step={step}
            name={name}
            content={({ files }) => files.find((file) => file.kind === kind)?.text}
          >
            {label}
          </StepDownload>,
          <p key={name} class="hint">
            {holds_ids && <strong>It holds case ids: handle it as patient data. </strong>}
            {kind === "sample" && "Keep it from the readers: its strata would unblind them."}
          </p>,
        ])}
      </div>
    </section>
  );
}
