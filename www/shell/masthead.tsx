import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { ReportButton, StepReportButtons } from "../report";
import { ExportButton } from "../results/downloads";
import { StepDownload } from "../steps/final-action";
import { Button, Icon, UndoButton } from "../ui";
import { isStep } from "../work/places";
import { useWorkspace } from "../workspace/context";
import { Privacy } from "./privacy";

interface MastheadProps {
  showsSteps: boolean;
  /** Absent while the steps are in use, and so cannot be hidden. */
  onToggleSteps: (() => void) | undefined;
}

export function Masthead({ showsSteps, onToggleSteps }: MastheadProps): JSX.Element {
  const { shownStep, steps, undone } = useWorkspace();
  const step = shownStep.value;
  const [privacy, setPrivacy] = useState(false);
  return (
    <header class="masthead">
      <span class="wordmark">
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <rect width="24" height="24" rx="5" />
          <path d="M6 18C6 9 9 6 18 6" />
        </svg>
        cxr-eval
      </span>
      <Button kind="quiet" onClick={() => setPrivacy(true)}>
        <Icon name="lock" />
        Privacy
      </Button>
      {onToggleSteps && (
        <Button kind="quiet" aria-expanded={showsSteps} onClick={onToggleSteps}>
          Study steps
        </Button>
      )}
      <span class="hint undone" role="status">
        {undone.value && `Undid ${undone.value}.`}
      </span>
      <div class="row">
        <UndoButton />
        {step === "score" && (
          <>
            <ExportButton label="Results (CSV)" form="results_csv" file="results.csv" />
            <ReportButton />
          </>
        )}
        {isStep(step) && (
          <>
            <StepDownload step={step} name={`${step}-results.csv`} content={({ results_csv }) => results_csv}>
              Results (CSV)
            </StepDownload>
            <StepReportButtons
              document={(steps[step].isFinal.value && steps[step].outcome.value?.document) || undefined}
            />
          </>
        )}
      </div>
      {privacy && <Privacy onClose={() => setPrivacy(false)} />}
    </header>
  );
}
