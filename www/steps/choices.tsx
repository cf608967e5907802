/** The controls of a step's choices. */
import type { JSX } from "preact";
import type { Protocol } from "../generated/score/score.js";
import { Name, Names, Optional } from "../settings/editors";
import { Checkbox, choicesOf, Disclosure, NumberField, Select, TextField } from "../ui";
import { valueAt } from "../work/settings";
import { useWorkspace } from "../workspace/context";
import { STEP_FIELDS, type Form, type StepField } from "./fields";

interface Context {
  plan: Protocol;
  /** The names that a choice of column can take. While none is known, it is typed. */
  columns: string[];
}

/** A list of tick boxes takes a whole row, so it comes last. */
const isWide = ({ control }: StepField): number => Number(control.kind === "columns");

export function Choices({ form, ...context }: Context & { form: Form }): JSX.Element {
  const group = (fields: StepField[]): JSX.Element => (
    <div class="columns choices">
      {fields.map((field) => (
        <Choice key={field.path.join()} field={field} {...context} />
      ))}
    </div>
  );
  const [shown, folded] = (["shownIn", "foldedIn"] as const).map((where) =>
    STEP_FIELDS.filter((field) => field[where]?.includes(form)).sort((a, b) => isWide(a) - isWide(b)),
  );
  return (
    <>
      {shown?.[0] && group(shown)}
      {folded?.[0] && <Disclosure summary="More choices">{group(folded)}</Disclosure>}
    </>
  );
}

function Choice({ field, plan, columns }: Context & { field: StepField }): JSX.Element | null {
  const { choose } = useWorkspace();
  const { path, control, label, hint } = field;
  const value = valueAt(plan, path) ?? null;
  const words = { label, ...(hint && { hint }) };
  /** An empty control gives the field its default. */
  const onChange = (next: unknown): void => choose(path, next === null || next === "" ? undefined : next);
  switch (control.kind) {
    case "number":
      return <NumberField {...words} {...limitsOf(control)} value={value as number | null} onChange={onChange} />;
    case "text":
      return (
        <TextField
          {...words}
          placeholder={control.unset}
          value={String(value ?? "")}
          onChange={(text) => onChange(text.trim())}
        />
      );
    case "tick":
      return <Checkbox {...words} checked={value === true} onChange={(on) => onChange(on || null)} />;
    case "options": {
      const { options, usual, unset = "" } = control;
      if (!usual)
        return (
          <Optional {...words} unset={unset} options={options} value={value as string | null} onChange={onChange} />
        );
      const change = (next: string): void => onChange(next === usual ? null : next);
      return <Select {...words} options={choicesOf(options)} value={String(value ?? usual)} onChange={change} />;
    }
    case "column":
      return columns.length > 0 ? (
        <Optional
          {...words}
          unset={control.unset}
          options={columns}
          value={value as string | null}
          onChange={onChange}
        />
      ) : (
        <Name {...words} among={[]} value={String(value ?? "")} onChange={onChange} />
      );
    case "columns": {
      const ticked = (value ?? []) as string[];
      if (columns.length < 2 && ticked.length === 0) return null;
      const change = (names: string[]): void => onChange(names.length > 0 ? names : null);
      return <Names label={`${label} (${hint})`} among={columns} value={ticked} onChange={change} />;
    }
  }
}

function limitsOf({
  integer = false,
  percent = false,
  min = -Infinity,
  max = Infinity,
  unset,
}: StepField["control"] & { kind: "number" }) {
  return { integer, percent, min, max, placeholder: unset };
}
