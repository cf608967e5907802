/** Controls for the shapes that a protocol's fields take: optional values, names, lists and maps. */
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Protocol } from "../generated/score/score.js";
import { Button, Checkbox, choicesOf, Icon, Select, TextField, type Choice } from "../ui";

export interface PageProps {
  plan: Protocol;
}

export function Topic({
  title,
  about,
  children,
}: {
  title: string;
  about?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div class="stack">
      <div>
        <h3>{title}</h3>
        {about && <p class="muted small prose">{about}</p>}
      </div>
      {children}
    </div>
  );
}

interface Control<T> {
  label: string;
  hint?: string;
  hideLabel?: boolean;
  value: T;
  onChange: (value: T) => void;
}

/** A select whose first option, worded by `unset`, leaves the field null. */
export function Optional<T extends string>(
  props: Control<T | null> & { unset: string; options: Record<T, string> | T[] },
): JSX.Element {
  const { unset, options, value, onChange, ...field } = props;
  const offered: Choice<T>[] = Array.isArray(options) ? withValue(options, value) : choicesOf(options);
  return (
    <Select<T | "">
      {...field}
      value={value ?? ""}
      options={[["", unset], ...offered]}
      onChange={(next) => onChange(next === "" ? null : next)}
    />
  );
}

/** A name that the files supply, picked from a list; or typed, while none is known. */
export function Name({ among, ...field }: Control<string> & { among: string[] }): JSX.Element {
  return among.length > 0 ? (
    <Select {...field} options={withValue(among, field.value).map((name) => [name, name || "Choose…"] as const)} />
  ) : (
    <TextField {...field} />
  );
}

function withValue<T extends string>(options: T[], value: T | null): T[] {
  return value === null || options.includes(value) ? options : [...options, value];
}

/** Some of the known names, as tick boxes. */
export function Names({ label, among, value, onChange }: Control<string[]> & { among: string[] }): JSX.Element {
  const toggle = (name: string, on: boolean): void =>
    onChange(on ? [...value, name] : value.filter((other) => other !== name));
  const offered = [...new Set([...among, ...value])];
  return (
    <fieldset>
      <legend class="wrap">{label}</legend>
      <div class="names">
        {offered.map((name) => (
          <Checkbox key={name} label={name} checked={value.includes(name)} onChange={(on) => toggle(name, on)} />
        ))}
        {offered.length === 0 && <p class="hint">Add the files first.</p>}
      </div>
    </fieldset>
  );
}

/** Names typed one to a line, since a name may hold a comma. */
export function Lines({ value, onChange, ...field }: Control<string[]>): JSX.Element {
  return (
    <TextField
      multiline
      {...field}
      value={value.join("\n")}
      onChange={(text) =>
        onChange(
          text
            .split("\n")
            .map((line) => line.trim())
            .filter(Boolean),
        )
      }
    />
  );
}

interface RowsProps<T> {
  /** What one row is, such as "criterion". */
  noun: string;
  value: T[];
  /** What "Add" adds; nothing can be added without it. */
  fresh: T | undefined;
  onChange: (value: T[]) => void;
  children: (item: T, replace: (item: T) => void) => ComponentChildren;
}

/** A list that can grow and shrink, with a line of controls for each item. */
export function Rows<T>({ noun, value, fresh, onChange, children }: RowsProps<T>): JSX.Element {
  return (
    <>
      {value.map((item, index) => (
        <div key={index} class="editor-row" role="group" aria-label={`${noun} ${index + 1}`}>
          {children(item, (next) => onChange(value.with(index, next)))}
          <Button
            kind="quiet"
            aria-label={`Remove ${noun} ${index + 1}`}
            onClick={() => onChange(value.toSpliced(index, 1))}
          >
            <Icon name="close" />
          </Button>
        </div>
      ))}
      <div>
        <Button disabled={fresh === undefined} onClick={() => fresh !== undefined && onChange([...value, fresh])}>
          <Icon name="plus" />
          Add a {noun}
        </Button>
      </div>
    </>
  );
}

interface EntriesProps<T> extends Omit<RowsProps<T>, "value" | "onChange" | "fresh"> {
  keyLabel: string;
  /** The keys to pick from. With none, they are typed. */
  keys: string[];
  fresh: (key: string) => T;
  value: Partial<Record<string, T>>;
  onChange: (value: Record<string, T>) => void;
}

/** A map from names to values. A new entry changes nothing until it has its name. */
export function Entries<T>({ noun, keyLabel, keys, fresh, value, onChange, children }: EntriesProps<T>): JSX.Element {
  const [drafting, setDrafting] = useState(false);
  const entries = Object.entries(value) as [string, T][];
  const free = keys.filter((key) => !Object.hasOwn(value, key));
  const draft: [string, T] = ["", fresh("")];
  const change = (next: [string, T][]): void => {
    setDrafting(next.some(([key]) => key === ""));
    onChange(Object.fromEntries(next.filter(([key]) => key !== "")));
  };
  return (
    <Rows
      noun={noun}
      value={drafting ? [...entries, draft] : entries}
      fresh={drafting || (keys.length > 0 && free.length === 0) ? undefined : draft}
      onChange={change}
    >
      {([key, item], replace) => (
        <>
          <Name
            label={keyLabel}
            among={keys.filter((other) => other === key || free.includes(other))}
            value={key}
            onChange={(next) => replace([next, key === "" ? fresh(next) : item])}
          />
          {key !== "" && children(item, (next) => replace([key, next]))}
        </>
      )}
    </Rows>
  );
}
