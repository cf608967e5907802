import type { Protocol } from "../generated/score/score.js";
import { useWorkspace } from "../workspace/context";

interface Bound<T> {
  value: T;
  onChange: (value: T) => void;
}

/** Ties controls to the fields of one part of the protocol: `<Checkbox {...field("runs")} />`. */
export function useFields<Part extends object>(
  plan: Protocol,
  part: (protocol: Protocol) => Part,
): <K extends keyof Part>(key: K) => Bound<Part[K]> {
  const { changeProtocol } = useWorkspace();
  return (key) => ({
    value: part(plan)[key],
    onChange: (value) => changeProtocol((draft) => (part(draft)[key] = value)),
  });
}

/** For a checkbox. */
export function ticked({ value, onChange }: Bound<boolean>): {
  checked: boolean;
  onChange: (checked: boolean) => void;
} {
  return { checked: value, onChange };
}

/** For a number that must be there: emptying its box brings the number back. */
export function required({ value, onChange }: Bound<number>): Bound<number | null> {
  return { value, onChange: (typed) => typed !== null && onChange(typed) };
}
