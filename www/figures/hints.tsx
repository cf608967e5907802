import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Drawing, DrawnFigure } from "../generated/score/score.js";

/** A drawing on the page, and the values behind its places. */
export type Shown = { svg: SVGSVGElement } & Pick<Drawing, "places"> & Pick<DrawnFigure, "hints">;

interface HintsProps {
  shown: Shown | undefined;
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

function nearest({ svg, places }: Shown, event: PointerEvent): number {
  const box = svg.getBoundingClientRect();
  const scale = svg.viewBox.baseVal.width / box.width;
  const [x, y] = [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
  let [best, least] = [-1, REACH];
  places.forEach(([across, down], index) => {
    const distance = Math.hypot(across - x, down - y);
    if (distance < least) [best, least] = [index, distance];
  });
  return best;
}

function Bubble({ shown: { svg, places, hints }, index }: { shown: Shown; index: number }): JSX.Element {
  const [x, y] = places[index] ?? [0, 0];
  const [across, down] = [x / svg.viewBox.baseVal.width, y / svg.viewBox.baseVal.height];
  const [heading, ...lines] = hints[index] ?? [];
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
export function Hints({ shown, title, children }: HintsProps): JSX.Element {
  const [chosen, setChosen] = useState<string[]>();
  const hints = shown?.hints ?? [];
  const index = chosen ? hints.indexOf(chosen) : -1;
  const choose = (next: number): void => setChosen(hints[next]);
  const step = (event: KeyboardEvent): void => {
    const by = STEPS[event.key];
    if (event.key === "Escape") choose(-1);
    if (by === undefined) return;
    event.preventDefault();
    choose(Math.max(0, Math.min(hints.length - 1, index + by)));
  };
  return (
    <div
      class="figure-hints"
      role="group"
      aria-label={`${title}. The arrow keys step through its values.`}
      tabIndex={0}
      onPointerMove={(event) => choose(shown ? nearest(shown, event) : -1)}
      onPointerLeave={() => choose(-1)}
      onBlur={() => choose(-1)}
      onKeyDown={step}
    >
      {children}
      <div aria-live="polite">{shown && index >= 0 && <Bubble shown={shown} index={index} />}</div>
    </div>
  );
}
