import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Drawing, Hint } from "./chart";

interface HintsProps {
  drawing: Drawing | undefined;
  title: string;
  children: ComponentChildren;
}

/** How far from a value, in the drawing's units, the pointer still calls it up. */
const REACH = 48;
const STEPS: Record<string, number> = {
  ArrowRight: 1,
  ArrowDown: 1,
  ArrowLeft: -1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
};

function nearest({ svg, hints }: Drawing, event: PointerEvent): Hint | undefined {
  const box = svg.getBoundingClientRect();
  const scale = svg.viewBox.baseVal.width / box.width;
  const [x, y] = [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
  let [best, least]: [Hint | undefined, number] = [undefined, REACH];
  for (const hint of hints) {
    const distance = Math.hypot(hint.x - x, hint.y - y);
    if (distance < least) [best, least] = [hint, distance];
  }
  return best;
}

function Bubble({ hint, size }: { hint: Hint; size: DOMRect }): JSX.Element {
  const [across, down] = [hint.x / size.width, hint.y / size.height];
  const [heading, ...lines] = hint.lines();
  return (
    <>
      <span class="figure-ring" style={{ left: `${100 * across}%`, top: `${100 * down}%` }} />
      <div
        class="figure-hint"
        style={{
          ...(across < 0.5 ? { left: `${100 * across}%` } : { right: `${100 * (1 - across)}%` }),
          ...(down < 0.5 ? { top: `${100 * down}%` } : { bottom: `${100 * (1 - down)}%` }),
        }}
      >
        <strong>{heading}</strong>
        {lines.map((line) => (
          <div key={line}>{line}</div>
        ))}
      </div>
    </>
  );
}

/** Shows the values behind a drawing, under the pointer or by arrow keys, and reads them out. */
export function Hints({ drawing, title, children }: HintsProps): JSX.Element {
  const [chosen, choose] = useState<Hint>();
  const hints = drawing?.hints ?? [];
  const index = chosen ? hints.indexOf(chosen) : -1;
  const step = (event: KeyboardEvent): void => {
    const by = STEPS[event.key];
    if (event.key === "Escape") choose(undefined);
    if (by === undefined) return;
    event.preventDefault();
    choose(hints[Math.max(0, Math.min(hints.length - 1, index + by))]);
  };
  return (
    <div
      class="figure-hints"
      role="group"
      aria-label={`${title}. The arrow keys step through its values.`}
      tabIndex={0}
      onPointerMove={(event) => choose(drawing && nearest(drawing, event))}
      onPointerLeave={() => choose(undefined)}
      onBlur={() => choose(undefined)}
      onKeyDown={step}
    >
      {children}
      <div aria-live="polite">
        {drawing && chosen && index >= 0 && <Bubble hint={chosen} size={drawing.svg.viewBox.baseVal} />}
      </div>
    </div>
  );
}
