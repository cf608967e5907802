/** Choosing a threshold for a purpose. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Aim, Evaluation } from "../generated/score/score.js";
import { FinalButton } from "../results/final-button";
import { required } from "../settings/binding";
import { Button, choicesOf, Disclosure, download, NumberField, Select } from "../ui";
import { useWorkspace } from "../workspace/context";

const PURPOSES = { sensitivity: "Clear normal films", specificity: "Flag urgent films", both: "Both, in three zones" };
const ANY = "Any finding";
const SHARE = { percent: true, min: 1, max: 99.9 };

export function ChooseThreshold({ evaluation }: { evaluation: Evaluation }): JSX.Element {
  const { changeProtocol, scorer, wantedClass } = useWorkspace();
  const { classes } = evaluation.cohort;
  // A class that says that nothing was found is no finding to flag.
  const findings = classes
    .filter(({ name, members }) => members.length === 0 && !/^(normal|no[ _]?findings?)$/i.test(name))
    .map(({ name }) => name);
  const names = [...new Set([...(findings.length > 1 ? [ANY] : []), ...classes.map(({ name }) => name)])];
  const [purpose, setPurpose] = useState<keyof typeof PURPOSES>("sensitivity");
  const [wanted, setWanted] = useState(names[0] ?? "");
  const [aims, setAims] = useState({ sensitivity: 0.9, specificity: 0.9 });
  const metrics = purpose === "both" ? (["sensitivity", "specificity"] as const) : [purpose];
  const choose = (): void =>
    changeProtocol(({ decide }) => {
      if (wanted) wantedClass.value = wanted;
      if (wanted === ANY) decide.any[ANY] ??= findings;
      const isOverruled = ({ class: name }: Aim): boolean =>
        name === null ||
        name === wanted ||
        [decide.any[wanted]?.includes(name), decide.any[name]?.includes(wanted)].includes(true);
      decide.choose = [
        ...decide.choose.filter((aim) => !isOverruled(aim)),
        ...metrics.map((metric) => ({ metric, class: wanted || null, at_least: aims[metric] })),
      ];
      if (wanted === "") decide.choose = decide.choose.filter((aim) => aim.class === null);
    });
  return (
    <Disclosure summary="Choose a threshold that holds">
      <p class="prose">
        The threshold that just reaches an aim on these cases falls short on new patients more often than not. This one
        keeps it with {Number((100 * evaluation.protocol.decide.confidence).toPrecision(6))}% confidence.
      </p>
      <div class="columns">
        <Select label="What it is for" options={choicesOf(PURPOSES)} value={purpose} onChange={setPurpose} />
        {classes.length > 1 && (
          <Select
            label="Choose it for"
            options={[
              ...names,
              ...(classes.length === findings.length ? [["", "Each finding on its own"] as const] : []),
            ]}
            value={wanted}
            onChange={setWanted}
          />
        )}
        {metrics.map((metric) => (
          <NumberField
            key={metric}
            label={metric === "sensitivity" ? "Find at least (%)" : "Clear at least (%)"}
            hint={`Of the ${metric === "sensitivity" ? "positive" : "negative"} cases.`}
            {...SHARE}
            {...required({ value: aims[metric], onChange: (value) => setAims({ ...aims, [metric]: value }) })}
          />
        ))}
      </div>
      <div class="row">
        <Button kind="primary" onClick={choose}>
          Choose the threshold
        </Button>
        <FinalButton onPress={async () => download("thresholds.csv", await scorer.ask("thresholdTable"))}>
          Thresholds (CSV)
        </FinalButton>
      </div>
    </Disclosure>
  );
}
