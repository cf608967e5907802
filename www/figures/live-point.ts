import type { Live } from "../generated/score/score.js";

/** Where the threshold stands now. A rate that is undefined is null. */
export interface LivePoint {
  /** On the scale of the scores as they are shown. */
  threshold: number | null;
  sensitivity: number | null;
  specificity: number | null;
  ppv: number | null;
}

/** Text that Rust wrote, as an element. */
export function parseSvg(svg: string): SVGSVGElement {
  const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
  return document.adoptNode(parsed.documentElement) as Element as SVGSVGElement;
}

function placeOf(live: Live, { threshold, sensitivity, specificity, ppv }: LivePoint): string | undefined {
  const [x, y] = {
    roc: [specificity === null ? null : 1 - specificity, sensitivity] as const,
    precision_recall: [sensitivity, ppv] as const,
    threshold: [threshold, 0] as const,
  }[live.kind];
  if (x === null || y === null || x < live.from || x > live.to) return undefined;
  const across = live.left + ((x - live.from) / (live.to - live.from)) * (live.right - live.left);
  return `translate(${across},${live.kind === "threshold" ? 0 : live.bottom + y * (live.top - live.bottom)})`;
}

/** Gives the function that moves a drawing's operating point without drawing again. Null puts it back. */
export function pointMover(svg: SVGSVGElement, live: Live): (point: LivePoint | null) => void {
  const group = svg.querySelector(".operating-point");
  const own = [...(group?.children ?? [])];
  const marker = parseSvg(`<svg xmlns="${svg.namespaceURI}">${live.marker}</svg>`).firstElementChild;
  return (point) => {
    const place = point && placeOf(live, point);
    if (place) marker?.setAttribute("transform", place);
    group?.replaceChildren(...(point ? (place && marker ? [marker] : []) : own));
  };
}
