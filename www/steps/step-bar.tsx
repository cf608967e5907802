/** The way between the steps of a study. */
import type { JSX } from "preact";
import { PlanButton } from "../plan/plan-dialog";
import { Button, Icon } from "../ui";
import { isStep, STEP_NAMES, type StepName } from "../work/places";
import { useWorkspace } from "../workspace/context";
import "./steps.css";

export function StepBar(): JSX.Element {
  const { showStep, shownStep, steps, view } = useWorkspace();
  const hasResult = (name: StepName): boolean =>
    Boolean(isStep(name) ? steps[name].outcome.value : name === "score" && view.value);
  return (
    <nav class="step-bar" aria-label="Steps of a study">
      <ol class="plain-list">
        <li>
          <PlanButton label="Plan" class="button quiet" />
        </li>
        {(Object.keys(STEP_NAMES) as StepName[]).map((name) => (
          <li key={name}>
            <Button
              kind="quiet"
              aria-current={name === shownStep.value && "step"}
              title={hasResult(name) ? "This step has a result" : undefined}
              onClick={() => showStep(name)}
            >
              {STEP_NAMES[name]}
              {hasResult(name) && <Icon name="good" />}
            </Button>
          </li>
        ))}
      </ol>
    </nav>
  );
}
