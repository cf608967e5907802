import type { JSX } from "preact";
import type { ModelResult, ReportPlan } from "../generated/score/score.js";
import { FinalButton } from "../results/final-button";
import { Checkbox, download, NumberField, TextField } from "../ui";
import { useWorkspace } from "../workspace/context";
import { reportOf } from "./report-button";

const STATEMENTS = [
  ["purpose", "Purpose", "What the model is for, who will use it, and what is to be decided."],
  [
    "reference_standard",
    "Reference standard",
    "How the truth was established, by whom, and how disagreements were settled.",
  ],
  ["blinding", "Blinding", "Whether those who set the truth could see the model's output."],
  ["sampling", "Sampling", "How the cases were chosen: consecutively, at random, or enriched with positives."],
  [
    "threshold_origin",
    "Origin of the threshold",
    "Who chose it, on what data, and whether before these cases were seen.",
  ],
] as const;

const TABLE_FORMS = [
  ["markdown", "Tables (Markdown)", "report-tables.md"],
  ["latex", "Tables (LaTeX)", "report-tables.tex"],
] as const;

const DEFAULT_SMALLEST_SUBGROUP = 10;

function useSetter(): <K extends keyof ReportPlan>(field: K, value: ReportPlan[K]) => void {
  const { changeProtocol } = useWorkspace();
  return (field, value) => changeProtocol((draft) => (draft.report[field] = value));
}

function DisplayNames({ models, names }: { models: ModelResult[]; names: ReportPlan["model_names"] }): JSX.Element {
  const set = useSetter();
  const given = new Map(Object.entries(names));
  const rename = (source: string, name: string): void => {
    const others = [...given].filter(([key]) => key !== source);
    set("model_names", Object.fromEntries(name === "" ? others : [...others, [source, name]]));
  };
  return (
    <div class="columns">
      {models.map((model, index) => (
        <TextField
          key={model.source_name}
          label={`Display name of ${model.source_name}`}
          value={given.get(model.source_name) ?? ""}
          placeholder={model.named_after_file ? `Model ${index + 1}` : model.source_name}
          check={(text) =>
            models.some((other) => other !== model && other.name === text.trim())
              ? "Another model has this name."
              : undefined
          }
          onChange={(text) => rename(model.source_name, text.trim())}
        />
      ))}
    </div>
  );
}

/** What the report says beyond the numbers. Every field belongs to the protocol and is saved with it. */
export function ReportForm(): JSX.Element | null {
  const workspace = useWorkspace();
  const { evaluation, protocol } = workspace;
  const set = useSetter();
  const plan = protocol.value?.report;
  if (!plan || !evaluation.value) return null;
  return (
    <div class="stack">
      <p class="muted prose">
        The report holds no image, case or patient id, study date or file name. What you type here goes into it word for
        word, so keep identifiers out. A statement left empty is reported as “not stated”.
      </p>
      <TextField label="Title of the report" value={plan.title} onChange={(text) => set("title", text.trim())} />
      <div class="columns wide">
        {STATEMENTS.map(([field, label, hint]) => (
          <TextField
            key={field}
            multiline
            label={label}
            hint={hint}
            value={plan[field] ?? ""}
            onChange={(text) => set(field, text.trim())}
          />
        ))}
      </div>
      <DisplayNames models={evaluation.value.models} names={plan.model_names} />
      <div class="columns wide">
        <NumberField
          label="Smallest subgroup shown"
          hint="In patients. Smaller subgroups are hidden from the report, with others if subtraction would reveal them."
          integer
          min={0}
          max={1_000_000}
          value={plan.smallest_subgroup}
          onChange={(count) => set("smallest_subgroup", count ?? DEFAULT_SMALLEST_SUBGROUP)}
        />
      </div>
      <Checkbox
        label="Write AUROC, AP and the like as percentages"
        checked={plan.percent}
        onChange={(percent) => set("percent", percent)}
      />
      <div class="row">
        {TABLE_FORMS.map(([form, label, name]) => (
          <FinalButton key={form} onPress={async () => download(name, await reportOf(workspace, form))}>
            {label}
          </FinalButton>
        ))}
      </div>
    </div>
  );
}
