/** One class at its threshold: the 2 x 2 table, the slider and the curves. */
import type { JSX } from "preact";
import type { ClassDetail, ModelResult } from "../generated/score/score.js";
import { Badge, Button, Disclosure, NumberField, Select } from "../ui";
import { useWorkspace } from "../workspace/context";
import { Figures } from "./figures";
import { useLiveThreshold, type LiveThreshold } from "./live-threshold";
import { Outcomes } from "./outcomes";
import { Heading, tablesOn, type SectionProps } from "./section";
import { Tables } from "./tables";

export function Calls(props: SectionProps): JSX.Element {
  const { classIndex, isLive, wantedClass } = useWorkspace();
  const live = useLiveThreshold();
  const { evaluation, model } = props;
  const names = evaluation.cohort.classes.map(({ name }) => name);
  const index = Math.min(classIndex.value, names.length - 1);
  const name = names[index] ?? "";
  const result = evaluation.models[model];
  const detail = result?.classes[index];
  const points = tablesOn("operating_points", props);
  if (!result || !detail) return <></>;
  const isPredicted = Boolean(result.estimates.classes[index]?.prevalence?.n);
  const isOwnScale = result.kind === "score" || Boolean(evaluation.cohort.classes[index]?.members.length);
  const movable = isLive.value && isPredicted && result.kind !== "decision";
  return (
    <>
      <Heading
        title={/^positive$/i.test(name) ? "At the threshold" : `At the threshold: ${name}`}
        about={isPredicted ? ruleInWords(detail, result) : "This model has no score for this class."}
      >
        {names.length > 1 && (
          <Select label="Class" value={name} options={names} onChange={(next) => (wantedClass.value = next)} />
        )}
      </Heading>
      {movable && <Slider live={live} name={name} isOwnScale={isOwnScale} detail={detail} />}
      <Outcomes live={live} result={result} model={model} index={index} level={evaluation.protocol.statistics.level} />
      <Figures evaluation={evaluation} plans={[{ kind: "class", model, class: index }]} point={live.livePoint} />
      {points.length > 0 && (
        <Disclosure summary="Other operating points (exploratory)">
          <Tables untitled tables={points} />
          {movable && <OperatingPoints live={live} name={name} detail={detail} />}
        </Disclosure>
      )}
    </>
  );
}

function ruleInWords({ rule }: ClassDetail, { kind }: ModelResult): string {
  switch (rule.kind) {
    case "threshold":
      return "A case is called positive when its score is at or above the threshold.";
    case "argmax":
      return "A case is called positive when this is the model’s likeliest answer, until you set a threshold.";
    case "given":
      return kind === "decision"
        ? "The file holds yes/no decisions, so there is no threshold to move."
        : "The calls are the file’s own, until you set a threshold on its scores.";
    case "unset":
      return "These scores are not probabilities, so no case is called until you set a threshold.";
  }
}

function Slider({
  live: { slid, slide, settle },
  name,
  isOwnScale,
  detail: { rule, histogram },
}: {
  live: LiveThreshold;
  name: string;
  /** Whether the scores are anything but probabilities. */
  isOwnScale: boolean;
  detail: ClassDetail;
}): JSX.Element {
  const { protocol } = useWorkspace();
  const [low, high] = isOwnScale ? [histogram[0]?.from ?? 0, histogram.at(-1)?.to ?? 1] : [0, 1];
  // A power of ten that gives some hundreds of steps, so that every stop is a round number.
  const step = Number(`1e${Math.ceil(Math.log10(high - low || 1)) - 3}`);
  const onStep = (value: number): number => Number((value * step).toPrecision(12));
  const value = slid.value ?? (rule.kind === "threshold" ? rule.value : null);
  const exploring = slid.value !== null || protocol.value?.decisions.exploratory;
  return (
    <div class="slider">
      <NumberField
        label="Threshold"
        value={value}
        placeholder="none"
        {...(!isOwnScale && { min: 0, max: 1 })}
        onChange={(typed) => settle(name, typed)}
      />
      <input
        type="range"
        aria-label="Threshold slider"
        min={onStep(Math.floor(low / step))}
        max={onStep(Math.ceil(high / step))}
        step={step}
        value={value ?? (low + high) / 2}
        onInput={({ currentTarget }) => slide(currentTarget.valueAsNumber)}
        onChange={({ currentTarget }) => settle(name, currentTarget.valueAsNumber)}
      />
      <div class="row">
        {exploring ? (
          <Badge tone="warning">Exploratory</Badge>
        ) : (
          <span class="hint">Moving it makes the result exploratory.</span>
        )}
      </div>
    </div>
  );
}

function OperatingPoints({
  live: { settle },
  name,
  detail: { curves },
}: {
  live: LiveThreshold;
  name: string;
  detail: ClassDetail;
}): JSX.Element {
  const offers = [
    ["Use Youden’s point", curves.youden?.threshold],
    ["Use the stated specificity", curves.at_specificity?.threshold],
    ["Use the stated sensitivity", curves.at_sensitivity?.threshold],
  ] as const;
  return (
    <div class="row">
      {offers.map(
        ([label, threshold]) =>
          typeof threshold === "number" && (
            <Button key={label} small onClick={() => settle(name, threshold)}>
              {label}
            </Button>
          ),
      )}
      <span class="hint">State a sensitivity or specificity to aim for under Settings.</span>
    </div>
  );
}
