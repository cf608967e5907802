import type { ComponentChildren, JSX } from "preact";
import type { Step, StepOutcome } from "../generated/score/score.js";
import { Button, download, Icon } from "../ui";
import { until } from "../work/store";
import { useWorkspace } from "../workspace/context";

interface FinalActionProps {
  step: Step;
  kind?: "primary" | "plain";
  onPress: (outcome: StepOutcome) => void;
  children: ComponentChildren;
}

/** Acts on a step's outcome. Pressing it may end an entry, which runs the step again: the press then waits for that. */
export function FinalAction({ step, kind = "plain", onPress, children }: FinalActionProps): JSX.Element {
  const { attempt, isPending, steps } = useWorkspace();
  const state = steps[step];
  const press = async (): Promise<void> => {
    await until(() => !state.isPending.value && !isPending.value);
    const outcome = state.outcome.peek();
    if (outcome) onPress(outcome);
  };
  return (
    <Button kind={kind} disabled={!state.outcome.value} onClick={() => attempt(press)}>
      {children}
    </Button>
  );
}

interface StepDownloadProps {
  step: Step;
  name: string;
  content: (outcome: StepOutcome) => string | undefined;
  children: string;
}

export function StepDownload({ step, name, content, children }: StepDownloadProps): JSX.Element {
  const save = (outcome: StepOutcome): void => {
    const text = content(outcome);
    if (text !== undefined) download(name, text);
  };
  return (
    <FinalAction step={step} onPress={save}>
      <Icon name="download" />
      {children}
    </FinalAction>
  );
}
