/** The settings for what is measured, and how surely. */
import type { JSX } from "preact";
import type { Criterion, ModelThresholds } from "../generated/score/score.js";
import { MetricSelect } from "../results/section";
import { Checkbox, choicesOf, NumberField, Select, TextField } from "../ui";
import { useWorkspace } from "../workspace/context";
import { required, ticked, useFields } from "./binding";
import { Entries, Names, Optional, Rows, Topic, type PageProps } from "./editors";

const SHARE = { percent: true, min: 0.001, max: 99.999 };
const CHECKS = { off: "Never", estimate: "Unless met on the estimate", interval: "Unless met on the interval" };

export function Thresholds({ plan }: PageProps): JSX.Element {
  const { known, evaluation } = useWorkspace();
  const models = evaluation.value?.models.map(({ source_name }) => source_name) ?? [];
  const decisions = useFields(plan, (protocol) => protocol.decisions);
  const statistics = useFields(plan, (protocol) => protocol.statistics);
  return (
    <>
      <Topic
        title="Thresholds fixed beforehand"
        about="A score at or above the threshold is positive. For logits, give the probability. Without a threshold, probabilities are cut at 0.5, and outputs that exclude each other go by the likeliest."
      >
        <div class="columns">
          <NumberField label="Threshold for every class" placeholder="none" {...decisions("threshold")} />
          <Select label="Without one, an exact 0.5 is" options={["positive", "negative"]} {...decisions("even_call")} />
        </div>
        <Entries
          noun="class threshold"
          keyLabel="Class"
          keys={known.classes.value}
          fresh={() => plan.decisions.threshold ?? 0.5}
          {...decisions("class_thresholds")}
        >
          {(value, onChange) => <NumberField label="Its threshold" {...required({ value, onChange })} />}
        </Entries>
        <Entries<ModelThresholds>
          noun="model threshold"
          keyLabel="Model"
          keys={models}
          fresh={() => ({ threshold: null, class_thresholds: {} })}
          {...decisions("model_thresholds")}
        >
          {(own, onChange) => (
            <div class="stack">
              <NumberField
                label="Its threshold, on its own scale"
                placeholder="none"
                value={own.threshold}
                onChange={(threshold) => onChange({ ...own, threshold })}
              />
              <Entries
                noun="class threshold of this model"
                keyLabel="Class"
                keys={known.classes.value}
                fresh={() => own.threshold ?? 0.5}
                value={own.class_thresholds}
                onChange={(class_thresholds) => onChange({ ...own, class_thresholds })}
              >
                {(value, onChange) => <NumberField label="Its threshold" {...required({ value, onChange })} />}
              </Entries>
            </div>
          )}
        </Entries>
        <Checkbox
          label="The thresholds were chosen after seeing these results"
          hint="The results and the report then say that they are exploratory."
          {...ticked(decisions("exploratory"))}
        />
      </Topic>
      <Topic title="In your practice">
        <div class="columns">
          <NumberField
            label="Expected prevalence (%)"
            hint="Gives PPV, NPV, misses and false alarms per 1,000 at that prevalence."
            {...SHARE}
            {...statistics("prevalence")}
          />
          <NumberField
            label="Specificity to aim for (%)"
            hint="Gives the sensitivity there; exploratory."
            {...SHARE}
            {...statistics("at_specificity")}
          />
          <NumberField
            label="Sensitivity to aim for (%)"
            hint="Gives the specificity there; exploratory."
            {...SHARE}
            {...statistics("at_sensitivity")}
          />
        </div>
        <Entries
          noun="class prevalence"
          keyLabel="Class"
          keys={known.classes.value}
          fresh={() => plan.statistics.prevalence ?? 0.05}
          {...statistics("class_prevalences")}
        >
          {(value, onChange) => (
            <NumberField label="Its prevalence (%)" {...SHARE} {...required({ value, onChange })} />
          )}
        </Entries>
      </Topic>
    </>
  );
}

export function Criteria({ plan }: PageProps): JSX.Element {
  const { known, metrics } = useWorkspace();
  const field = useFields(plan, (protocol) => protocol);
  const fresh: Criterion = { metric: "sensitivity", class: null, bound: "at_least", value: 0.9 };
  const classes = known.classes.value;
  return (
    <Topic
      title="What the model must achieve"
      about="Each criterion is judged twice: on the estimate, and on its interval as met, not met or inconclusive."
    >
      <Rows noun="criterion" fresh={fresh} {...field("criteria")}>
        {(criterion, replace) => {
          const percent = metrics.value.get(criterion.metric)?.percent ?? false;
          return (
            <>
              <MetricSelect
                label="Metric"
                value={criterion.metric}
                onChange={(metric) => replace({ ...criterion, metric })}
              />
              {(classes.length > 1 || criterion.class !== null) && (
                <Optional
                  label="Class"
                  unset="Mean over classes"
                  options={classes}
                  value={criterion.class}
                  onChange={(name) => replace({ ...criterion, class: name })}
                />
              )}
              <Select
                label="Must be"
                options={choicesOf({ at_least: "at least", at_most: "at most" })}
                value={criterion.bound}
                onChange={(bound) => replace({ ...criterion, bound })}
              />
              <NumberField
                label={percent ? "Value (%)" : "Value"}
                percent={percent}
                {...(percent && { min: 0, max: 100 })}
                {...required({ value: criterion.value, onChange: (value) => replace({ ...criterion, value }) })}
              />
            </>
          );
        }}
      </Rows>
      <Names
        label="They must also hold in each group of"
        among={[...new Set([...known.spareColumns.value, ...plan.subgroups.map(({ column }) => column)])]}
        {...field("in_each")}
      />
      <div class="columns">
        <Select
          label="Fail a command-line run"
          hint="With exit status 3."
          options={choicesOf(CHECKS)}
          {...field("check")}
        />
      </div>
    </Topic>
  );
}

export function Headlines({ plan }: PageProps): JSX.Element {
  const { metrics } = useWorkspace();
  const field = useFields(plan, (protocol) => protocol);
  const statistics = useFields(plan, (protocol) => protocol.statistics);
  const unused = [...metrics.value.values()].find(
    ({ metric, higher_is_better, percent }) =>
      percent && higher_is_better && plan.headlines.every((line) => line.metric !== metric),
  );
  return (
    <>
      <Topic
        title="Leading metrics"
        about="These open the results, and the first is the primary one. Every other metric is still computed."
      >
        <Rows
          noun="leading metric"
          fresh={{ metric: unused?.metric ?? "auroc", label: null, complement: false }}
          {...field("headlines")}
        >
          {(line, replace) => (
            <>
              <MetricSelect
                label="Metric"
                value={line.metric}
                onChange={(metric) => replace({ metric, label: null, complement: false })}
              />
              <TextField
                label="Shown as"
                placeholder="its usual name"
                value={line.label ?? ""}
                onChange={(label) => replace({ ...line, label: label.trim() || null })}
              />
              <Checkbox
                label="1 minus it"
                checked={line.complement}
                onChange={(complement) => replace({ ...line, complement })}
              />
            </>
          )}
        </Rows>
        <Checkbox
          label="A class without positives counts as 0 in mAP"
          hint="As in CXR-LT. Otherwise it is left out of the mean."
          {...ticked(statistics("empty_class_ap_zero"))}
        />
        <Checkbox
          label="Means count an undefined value as scikit-learn does"
          hint="Mostly as 0, as in the benchmarks. Otherwise it is left out of the mean."
          {...ticked(statistics("recipe_means"))}
        />
      </Topic>
      <Topic title="Calibration">
        <div class="columns">
          <NumberField label="Bins" integer min={1} {...required(statistics("bins"))} />
          <Select
            label="Bins are of"
            options={choicesOf({ equal_width: "equal width", equal_count: "equal count" })}
            {...statistics("binning")}
          />
        </div>
      </Topic>
    </>
  );
}

export function Intervals({ plan }: PageProps): JSX.Element {
  const statistics = useFields(plan, (protocol) => protocol.statistics);
  return (
    <Topic
      title="Intervals"
      about="Patients, not images, are resampled. The same files and seed give the same numbers in any browser and on the command line."
    >
      <div class="columns">
        <NumberField label="Level (%)" percent min={50} max={99.99} {...required(statistics("level"))} />
        <NumberField
          label="Resamples"
          hint="With 0, only intervals that need none are given."
          integer
          min={0}
          max={2 ** 32 - 1}
          {...required(statistics("resamples"))}
        />
        <NumberField label="Seed" integer min={0} max={2 ** 32 - 1} {...required(statistics("seed"))} />
        <Select
          label="Method"
          hint="The percentile bootstrap is usual in papers, but covers too little for mAP and ECE."
          options={choicesOf({ recommended: "Recommended for each metric", percentile: "Percentile bootstrap" })}
          {...statistics("intervals")}
        />
        <Select
          label="AUROC interval"
          hint="DeLong’s variance either way. The logit scale covers better near 1."
          options={choicesOf({ logit: "Logit scale", wald: "Wald, as in pROC" })}
          {...statistics("auroc_interval")}
        />
      </div>
    </Topic>
  );
}
