import { createContext, type ComponentChildren, type JSX } from "preact";
import { useContext, useEffect, useId, useRef, useState } from "preact/hooks";

interface Labelled {
  label: string;
  /** Keeps the label for screen readers only, as in a table cell. */
  hideLabel?: boolean;
  hint?: string | undefined;
  disabled?: boolean;
}

interface FieldProps extends Labelled {
  /** Why the entry was not taken. It replaces the hint. */
  problem?: string | undefined;
  /** Draws the control, which must carry the attributes it is given. */
  children: (control: { id: string; disabled: boolean; "aria-describedby": string | undefined }) => ComponentChildren;
}

/** A label, any control and a hint, tied together for screen readers. */
export function Field({ label, hideLabel, hint, problem, disabled = false, children }: FieldProps): JSX.Element {
  const id = useId();
  const note = problem ?? hint;
  return (
    <div class="field">
      <label for={id} class={hideLabel ? "visually-hidden" : undefined}>
        {label}
      </label>
      {children({ id, disabled, "aria-describedby": note && `${id}-hint` })}
      {note && (
        <p id={`${id}-hint`} class={problem ? "hint invalid" : "hint"} role={problem ? "alert" : undefined}>
          {note}
        </p>
      )}
    </div>
  );
}

/** An option of a select: a value that is its own label, or a value and its label. */
export type Choice<T extends string> = T | readonly [value: T, label: string];

/** The options of a select, from labels by value. */
export function choicesOf<T extends string>(labels: Record<T, string>): Choice<T>[] {
  return Object.entries(labels) as [T, string][];
}

interface SelectProps<T extends string> extends Labelled {
  value: T;
  options: readonly Choice<T>[];
  onChange: (value: T) => void;
}

export function Select<T extends string>({ value, options, onChange, ...field }: SelectProps<T>): JSX.Element {
  return (
    <Field {...field}>
      {(control) => (
        <select
          {...control}
          value={value}
          onChange={(event) => {
            onChange(event.currentTarget.value as T);
          }}
        >
          {options.map((option) => {
            const [key, text] = typeof option === "string" ? [option, option] : option;
            return (
              <option key={key} value={key}>
                {text}
              </option>
            );
          })}
        </select>
      )}
    </Field>
  );
}

/** Takes the news of an entry that was refused, when its box goes from the screen. */
export const Refusals = createContext<(message: string) => void>(() => undefined);

interface TextFieldProps extends Labelled {
  value: string;
  placeholder?: string | undefined;
  multiline?: boolean;
  /** Says what is wrong with an entry, which is then kept in the box and not passed on. */
  check?: (text: string) => string | undefined;
  /** Called when the entry is finished (Enter, or leaving the box), not for each key. */
  onChange: (value: string) => void;
}

export function TextField({ value, placeholder, multiline, check, onChange, ...field }: TextFieldProps): JSX.Element {
  // What is being typed must outlive the redraws that a running analysis causes.
  const [draft, setDraft] = useState<string>();
  const [problem, setProblem] = useState<string>();
  // A value that was set elsewhere takes the place of a refused entry.
  useEffect(() => {
    if (problem === undefined) return;
    setDraft(undefined);
    setProblem(undefined);
  }, [value]);
  const [report, leaving] = [useContext(Refusals), useRef<() => void>(undefined)];
  leaving.current = () => {
    const reason = draft !== undefined && draft !== value && check?.(draft);
    if (reason) report(`${field.label}: “${draft}” was not taken, so it is still ${value || "empty"}. ${reason}`);
  };
  useEffect(() => () => leaving.current?.(), []);
  const entry = {
    value: draft ?? value,
    placeholder,
    // Spelling services and form history would each take the text out of the page.
    spellcheck: false,
    autocomplete: "off",
    "aria-invalid": problem !== undefined,
    onInput: (event: { currentTarget: { value: string } }) => {
      setDraft(event.currentTarget.value);
    },
    onChange: ({ currentTarget: { value: text } }: { currentTarget: { value: string } }) => {
      const found = check?.(text);
      setProblem(found);
      if (found !== undefined) return;
      setDraft(undefined);
      onChange(text);
    },
  };
  return (
    <Field {...field} problem={problem && `${problem} It is still ${value || "empty"}.`}>
      {(control) =>
        multiline ? <textarea rows={3} {...control} {...entry} /> : <input type="text" {...control} {...entry} />
      }
    </Field>
  );
}

interface NumberFieldProps extends Labelled {
  /** `null` is an empty box. */
  value: number | null;
  min?: number;
  max?: number;
  integer?: boolean;
  /** Shows and reads a fraction as a percentage. `min` and `max` are then percentages too. */
  percent?: boolean;
  placeholder?: string | undefined;
  onChange: (value: number | null) => void;
}

/** A number typed with a decimal point or comma. */
export function NumberField(props: NumberFieldProps): JSX.Element {
  const { value, min = -Infinity, max = Infinity, integer, percent, onChange, ...field } = props;
  const read = (text: string): number => Number(text.replace(",", ".").replace(percent ? /%\s*$/ : /^$/, ""));
  // Moving the point by a hundred leaves binary dust (7.000000000000001) unless it is rounded off.
  const scaled = (number: number, factor: number): number =>
    percent ? Number((number * factor).toPrecision(14)) : number;
  const check = (text: string): string | undefined => {
    if (text.trim() === "") return undefined;
    const number = read(text);
    if (integer && !/^\s*-?\d+\s*$/.test(text)) return "Enter a whole number, in digits only.";
    if (!Number.isFinite(number)) return "Enter a number.";
    if (number < min) return `Enter ${String(min)} or more.`;
    return number > max ? `Enter ${String(max)} or less.` : undefined;
  };
  return (
    <TextField
      {...field}
      value={value === null ? "" : String(scaled(value, 100))}
      check={check}
      onChange={(text) => {
        onChange(text.trim() === "" ? null : scaled(read(text), 0.01));
      }}
    />
  );
}

interface CheckboxProps extends Omit<Labelled, "hideLabel"> {
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function Checkbox({ label, hint, disabled, checked, onChange }: CheckboxProps): JSX.Element {
  const id = useId();
  return (
    <div class="check">
      <input
        id={id}
        type="checkbox"
        checked={checked}
        disabled={disabled}
        aria-describedby={hint && `${id}-hint`}
        onChange={(event) => {
          onChange(event.currentTarget.checked);
        }}
      />
      <label for={id} class="wrap">
        {label}
      </label>
      {hint && (
        <p id={`${id}-hint`} class="hint">
          {hint}
        </p>
      )}
    </div>
  );
}
