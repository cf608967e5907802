/** The inputs of a plan, in plain words. */
import type { JSX } from "preact";
import type { PlanRequest, ScoringError } from "../generated/score/score.js";
import { Checkbox, Disclosure, NumberField } from "../ui";

interface Box {
  label: string;
  min: number;
  max: number;
  percent?: boolean;
  hint?: string;
  placeholder?: string;
}

const SHARE = { percent: true, min: 1, max: 99.99 };
const CHANCE = { percent: true, min: 50, max: 99.9 };
const BOXES = {
  prevalence: { ...SHARE, min: 0.01, label: "Cases with the finding (%)" },
  auroc: { label: "Expected AUROC", min: 0.51, max: 0.999 },
  sensitivity: { ...SHARE, label: "Expected sensitivity (%)" },
  specificity: { ...SHARE, label: "Expected specificity (%)" },
  half_width: { percent: true, min: 0.1, max: 40, label: "Margin of error (± points)" },
  sensitivity_above: { ...SHARE, label: "Sensitivity above (%)" },
  specificity_above: { ...SHARE, label: "Specificity above (%)" },
  auroc_above: { label: "AUROC above", min: 0.5, max: 0.999 },
  power: { ...CHANCE, label: "Power (%)", placeholder: "80", hint: "The chance of showing it, if you expect rightly." },
  level: { ...CHANCE, label: "Confidence level (%)", placeholder: "95" },
  cases_per_patient: { label: "Images for each patient", min: 1, max: 1000, placeholder: "1", hint: "On average." },
  correlation: {
    label: "How alike they are",
    min: 0,
    max: 1,
    placeholder: "1",
    hint: "From 0 to 1. At 1, further images add nothing.",
  },
} satisfies Partial<Record<keyof PlanRequest, Box>>;
type Name = keyof typeof BOXES;

const IN_A_PILOT: Name[] = ["prevalence", "auroc", "sensitivity", "specificity", "cases_per_patient", "correlation"];

/** A refusal, under the label of its box. */
export function inPlainWords(error: unknown): string {
  const { message, setting, advice } = error as Partial<ScoringError> & { message: string };
  const label = setting === "calibration" ? "Calibration" : (BOXES as Record<string, Box>)[setting ?? ""]?.label;
  return label && advice ? `${label}: ${advice}` : message;
}

interface PlanFormProps {
  request: PlanRequest;
  hasPilot: boolean;
  onChange: (request: PlanRequest) => void;
}

export function PlanForm({ request, hasPilot, onChange }: PlanFormProps): JSX.Element {
  const boxes = (...names: Name[]): JSX.Element => (
    <div class="columns">
      {names.map((name) => (
        <NumberField
          key={name}
          {...BOXES[name]}
          {...(hasPilot && IN_A_PILOT.includes(name) && { placeholder: "from the pilot" })}
          value={request[name] ?? null}
          onChange={(value) => onChange({ ...request, [name]: value })}
        />
      ))}
    </div>
  );
  return (
    <>
      <h3>What do you expect?</h3>
      <p class="hint">Take the vendor’s figures, or a little less. Leave empty what does not matter to you.</p>
      {boxes("prevalence", "auroc", "sensitivity", "specificity")}
      <h3>What must the study show?</h3>
      <p class="hint">How closely it pins each figure down, that a figure is above a floor, or both.</p>
      {boxes("half_width", "sensitivity_above", "specificity_above", "auroc_above")}
      <Disclosure summary="Repeated patients, power and calibration">
        {boxes("cases_per_patient", "correlation", "power", "level")}
        <Checkbox
          label="Also check that the model’s probabilities are right (calibration)"
          hint="It needs an expected AUROC, and often far more cases."
          checked={request.calibration ?? false}
          onChange={(calibration) => onChange({ ...request, calibration })}
        />
      </Disclosure>
    </>
  );
}
