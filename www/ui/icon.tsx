import type { JSX } from "preact";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z";

const PATHS = {
  info: `${RING}M8 7.5V11M8 5v.01`,
  good: `${RING}M5.25 8.25l2 2 3.5-4.25`,
  warning: "M8 2 14.5 13.5h-13ZM8 6.5v3M8 11.5v.01",
  error: `${RING}M5.75 5.75l4.5 4.5M10.25 5.75l-4.5 4.5`,
  close: "M4 4l8 8M12 4l-8 8",
  download: "M8 2.5v8M4.75 7.5 8 10.75l3.25-3.25M3 13.5h10",
  lock: "M3.5 7.25h9v6.5h-9ZM5.5 7.25V4.75a2.5 2.5 0 0 1 5 0v2.5",
  undo: "M5.5 2.75 2.5 5.75l3 3M2.5 5.75h7a3.75 3.75 0 0 1 0 7.5H6",
  plus: "M8 3v10M3 8h10",
} as const;

/** A decoration beside words that say the same: screen readers skip it. */
export function Icon({ name }: { name: keyof typeof PATHS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
