import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { MonteCarlo } from "../generated/score/score.js";
import { Button, Checkbox, Dialog, download, Notice, NumberField } from "../ui";
import { messageOf } from "../work/errors";
import type { Source } from "../work/work";
import { useWorkspace } from "../workspace/context";
import { required, useFields } from "./binding";
import type { PageProps } from "./editors";

const WHOLE = { integer: true, min: 0, max: 2 ** 32 - 1 };

/** Divides the truth table's patients between training and validation. */
export function SplitDialog({ plan, truth, onClose }: PageProps & { truth: Source; onClose: () => void }): JSX.Element {
  const { scorer } = useWorkspace();
  const [problem, setProblem] = useState("");
  const split = useFields(plan, (protocol) => protocol.split);
  const { value: draws, onChange: setDraws } = split("monte_carlo");
  const count = (label: string, key: keyof MonteCarlo): JSX.Element | null =>
    draws && (
      <NumberField
        label={label}
        {...WHOLE}
        {...required({ value: draws[key], onChange: (value) => setDraws({ ...draws, [key]: value }) })}
      />
    );
  const save = (): void => {
    setProblem("");
    scorer
      .use(async (client) => download("split.csv", await client.ask("splitCsv", await client.handle(truth), plan)))
      .catch((error) => setProblem(messageOf(error)));
  };
  return (
    <Dialog
      title="Make a split"
      onClose={onClose}
      footer={
        <Button kind="primary" onClick={save}>
          Split (CSV)
        </Button>
      }
    >
      <p class="wrap">
        Divides the patients of {truth.name} between training and validation, stratified by label. No patient is in both
        parts, and the same seed always gives the same split. The file holds case and patient ids.
      </p>
      <div class="columns">
        <NumberField label="Seed" {...WHOLE} {...required(split("seed"))} />
        <NumberField
          label="Patients for training (%)"
          disabled={draws !== null}
          percent
          min={0}
          max={100}
          {...required(split("train_fraction"))}
        />
      </div>
      <Checkbox
        label="Draw several validation sets of a fixed size"
        hint="Monte Carlo resamples, for very small cohorts."
        checked={draws !== null}
        onChange={(on) => setDraws(on ? { resamples: 8, positive_patients: 4, negative_patients: 1 } : null)}
      />
      <div class="columns">
        {count("Sets", "resamples")}
        {count("Patients for each class", "positive_patients")}
        {count("Negative patients", "negative_patients")}
      </div>
      {problem && <Notice tone="error">{problem}</Notice>}
    </Dialog>
  );
}
