/** The settings for deciding: combined classes, aims, zones, recalibration and the margin. */
import type { JSX } from "preact";
import type { Aim, ZoneLimits } from "../generated/score/score.js";
import { required, useFields } from "../settings/binding";
import { Entries, Names, Optional, Rows, Topic, type PageProps } from "../settings/editors";
import { NumberField, Select } from "../ui";
import { useWorkspace } from "../workspace/context";

const SHARE = { percent: true, min: 0.001, max: 99.999 };

export function Deciding({ plan }: PageProps): JSX.Element {
  const classes = useWorkspace().known.classes.value;
  const decide = useFields(plan, (protocol) => protocol.decide);
  const comparison = useFields(plan, (protocol) => protocol.comparison);
  const range = useFields(plan, (protocol) => protocol.statistics)("partial_auroc");
  const [from, to] = range.value ?? [0.9, 1];
  const findings = classes.filter((name) => !Object.hasOwn(plan.decide.any, name));
  return (
    <>
      <Topic
        title="Any of these findings"
        about="A class of its own, positive when any member is. Its threshold moves all its members’ by one margin."
      >
        <Entries<string[]>
          noun="combined class"
          keyLabel="Its name"
          keys={[]}
          fresh={() => findings}
          {...decide("any")}
        >
          {(value, onChange) => <Names label="Its members" among={findings} value={value} onChange={onChange} />}
        </Entries>
      </Topic>
      <Topic
        title="Thresholds chosen on these cases"
        about="Of two for one class the first decides, and together they give three zones."
      >
        <Rows<Aim>
          noun="threshold to choose"
          fresh={{ metric: "sensitivity", class: null, at_least: 0.9 }}
          {...decide("choose")}
        >
          {(aim, replace) => (
            <>
              <Optional
                label="Class"
                unset="Each"
                options={classes}
                value={aim.class}
                onChange={(name) => replace({ ...aim, class: name })}
              />
              <Select<Aim["metric"]>
                label="It must keep"
                options={["sensitivity", "specificity"]}
                value={aim.metric}
                onChange={(metric) => replace({ ...aim, metric })}
              />
              <NumberField
                label="At least (%)"
                {...SHARE}
                {...required({ value: aim.at_least, onChange: (at_least) => replace({ ...aim, at_least }) })}
              />
            </>
          )}
        </Rows>
        <div class="columns">
          <NumberField label="Confidence (%)" {...SHARE} {...required(decide("confidence"))} />
          <Optional
            label="Recalibrate the probabilities"
            unset="No"
            options={{ intercept: "Their level", logistic: "Their level and spread" }}
            {...decide("recalibrate")}
          />
        </div>
      </Topic>
      <Topic title="Three zones fixed beforehand">
        <Rows<ZoneLimits>
          noun="pair of thresholds"
          fresh={{ model: null, class: null, rule_out: 0.1, rule_in: 0.9 }}
          {...decide("zones")}
        >
          {(zone, replace) => (
            <>
              <Optional
                label="Class"
                unset="Each"
                options={classes}
                value={zone.class}
                onChange={(name) => replace({ ...zone, class: name })}
              />
              <NumberField
                label="Rule out below"
                {...required({ value: zone.rule_out, onChange: (rule_out) => replace({ ...zone, rule_out }) })}
              />
              <NumberField
                label="Rule in from"
                {...required({ value: zone.rule_in, onChange: (rule_in) => replace({ ...zone, rule_in }) })}
              />
            </>
          )}
        </Rows>
      </Topic>
      <Topic title="Other questions">
        <div class="columns">
          <NumberField
            label="Non-inferiority margin (%)"
            hint="How much worse than the reference model another may be."
            placeholder="none"
            {...SHARE}
            {...comparison("margin")}
          />
          <NumberField
            label="Partial AUROC from specificity (%)"
            percent
            min={0}
            max={100}
            {...required({ value: from, onChange: (value) => range.onChange([value, to]) })}
          />
          <NumberField
            label="Partial AUROC to specificity (%)"
            percent
            min={0}
            max={100}
            {...required({ value: to, onChange: (value) => range.onChange([from, value]) })}
          />
        </div>
      </Topic>
    </>
  );
}
