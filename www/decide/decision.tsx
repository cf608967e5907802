/** The part of the results where a threshold is chosen, judged and locked. */
import type { JSX } from "preact";
import type { EvaluationView } from "../generated/score/score.js";
import { Blocks } from "../results/analysis";
import { FinalButton } from "../results/final-button";
import { Heading, type SectionProps } from "../results/section";
import { Button, download } from "../ui";
import { useWorkspace } from "../workspace/context";
import { ChooseThreshold } from "./choose";

function canChoose({ evaluation }: EvaluationView): boolean {
  return evaluation.models.some(({ kind, runs }) => kind !== "decision" && runs === 1);
}

export function hasDecision(shown: EvaluationView, isLive: boolean): boolean {
  return (isLive && canChoose(shown)) || shown.presentation.document.sections.some(({ id }) => id === "decision");
}

export function Decision(props: SectionProps): JSX.Element {
  const isLive = useWorkspace().isLive.value;
  return (
    <>
      <Heading title="The threshold and its workload" />
      {isLive && canChoose(props) && <ChooseThreshold evaluation={props.evaluation} />}
      <Blocks {...props} id="decision" />
      {isLive && props.evaluation.origin === "chosen_here" && <LockThreshold />}
    </>
  );
}

/** Saves what was chosen on these cases as a protocol, to confirm it on others. */
function LockThreshold(): JSX.Element {
  const { changeProtocol, scorer } = useWorkspace();
  const save = async (): Promise<void> =>
    download("locked-protocol.json", await scorer.ask("saveProtocol", await scorer.ask("lockedProtocol")));
  return (
    <div class="row">
      <FinalButton onPress={save}>Lock in a protocol</FinalButton>
      <Button
        kind="quiet"
        onClick={() => changeProtocol(({ decide }) => Object.assign(decide, { choose: [], recalibrate: null }))}
      >
        Stop choosing
      </Button>
      <span class="hint">Add that file with other patients’ tables to confirm it.</span>
    </div>
  );
}
