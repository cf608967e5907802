import type { JSX } from "preact";
import { formatPercent } from "../ui";

/** Sets a fraction, such as a window's width. */
export function Slider(props: {
  label: string;
  value: number;
  min: number;
  max: number;
  disabled: boolean;
  onInput: (value: number) => void;
}): JSX.Element {
  const { label, onInput, ...range } = props;
  return (
    <label class="viewer-slider">
      {label}
      <input
        type="range"
        step={0.01}
        {...range}
        aria-valuetext={formatPercent(range.value, 0)}
        onInput={(event) => onInput(event.currentTarget.valueAsNumber)}
      />
    </label>
  );
}
