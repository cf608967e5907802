import { effect, type ReadonlySignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Notice } from "../ui";
import { ownTurn } from "../ui/turns";
import type { Chart, Drawing, LivePoint } from "./chart";
import "./figure.css";
import { Hints } from "./hints";
import { savePng, saveSvg } from "./save";

interface FigureProps {
  chart: Chart;
  /** Moves the operating point without a render. While it is null, the point is the evaluation's own. */
  point?: ReadonlySignal<LivePoint | null>;
}

/** The least and the greatest width at which a chart is drawn. In less room it is scaled down. */
const WIDTHS = { square: [280, 420], wide: [560, 880] } as const;

/** A chart with its title, caption, hints and buttons to save it. */
export function Figure({ chart, point }: FigureProps): JSX.Element {
  const figure = useRef<HTMLElement>(null);
  const holder = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(0);
  const [drawing, setDrawing] = useState<Drawing>();
  const [failed, setFailed] = useState(false);
  const [least, most] = WIDTHS[chart.wide ? "wide" : "square"];
  const width = room && Math.max(least, Math.min(most, room));

  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setRoom(Math.floor(entry?.contentRect.width ?? 0)));
    if (figure.current) observer.observe(figure.current);
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    let wanted = width > 0;
    void ownTurn().then(() => {
      if (wanted) setDrawing(chart.draw(width));
    });
    return () => {
      wanted = false;
    };
  }, [chart, width]);

  useLayoutEffect(() => {
    if (!drawing) return;
    holder.current?.replaceChildren(drawing.svg);
    return effect(() => drawing.move?.(point?.value ?? null));
  }, [drawing, point]);

  const saveAsPng = ({ svg }: Drawing): void => {
    setFailed(false);
    savePng(chart, svg).catch(() => setFailed(true));
  };
  return (
    <figure ref={figure} class={chart.wide ? "figure wide" : "figure"} data-figure={chart.name} aria-busy={!drawing}>
      <div class="figure-head">
        <h3 class="wrap">{chart.title}</h3>
        <Button
          kind="quiet"
          small
          disabled={!drawing}
          aria-label={`Save as SVG: ${chart.title}`}
          onClick={() => drawing && saveSvg(chart, drawing.svg)}
        >
          SVG
        </Button>
        <Button
          kind="quiet"
          small
          disabled={!drawing}
          aria-label={`Save as PNG: ${chart.title}`}
          onClick={() => drawing && saveAsPng(drawing)}
        >
          PNG
        </Button>
      </div>
      {failed && <Notice tone="error">This browser would not make a PNG. Save the figure as SVG instead.</Notice>}
      <Hints drawing={drawing} title={chart.title}>
        <div ref={holder} class="figure-drawing" />
      </Hints>
      <figcaption class="hint">{chart.caption}</figcaption>
    </figure>
  );
}
