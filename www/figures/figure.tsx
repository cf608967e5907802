import { effect, type ReadonlySignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Drawing, DrawnFigure } from "../generated/score/score.js";
import { Button, Notice } from "../ui";
import { ownTurn } from "../ui/turns";
import "./figure.css";
import { Hints, type Shown } from "./hints";
import { parseSvg, pointMover, type LivePoint } from "./live-point";
import { savePng, saveSvg } from "./save";

interface FigureProps {
  figure: DrawnFigure;
  /** The class, where there are several. It ends a saved file's name. */
  about?: string | undefined;
  /** Moves the operating point without a render. While it is null, the point is the evaluation's own. */
  point?: ReadonlySignal<LivePoint | null> | undefined;
}

/** The drawing whose width is nearest. If it is too wide it is scaled down. */
function nearest(drawings: Drawing[], room: number): Drawing | undefined {
  return drawings.toSorted((a, b) => Math.abs(a.width - room) - Math.abs(b.width - room))[0];
}

/** A figure with its title, caption, hints and buttons to save it. */
export function Figure({ figure, about = "", point }: FigureProps): JSX.Element {
  const { name, title, caption, wide, drawings, hints } = figure;
  const frame = useRef<HTMLElement>(null);
  const holder = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(0);
  const [shown, setShown] = useState<Shown & Pick<Drawing, "live">>();
  const [failed, setFailed] = useState(false);
  const drawing = room > 0 ? nearest(drawings, room) : undefined;

  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setRoom(Math.floor(entry?.contentRect.width ?? 0)));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    let wanted = true;
    void ownTurn().then(() => {
      if (wanted && drawing) setShown({ ...drawing, svg: parseSvg(drawing.svg), hints });
    });
    return () => {
      wanted = false;
    };
  }, [drawing]);

  useLayoutEffect(() => {
    if (!shown) return;
    holder.current?.replaceChildren(shown.svg);
    const move = shown.live && pointMover(shown.svg, shown.live);
    return effect(() => move?.(point?.value ?? null));
  }, [shown, point]);

  const stem = [name, ...(about.slice(0, 60).match(/[\p{L}\p{N}]+/gu) ?? [])].join("-");
  const saveAsPng = (svg: SVGSVGElement): void => {
    setFailed(false);
    savePng(stem, svg).catch(() => setFailed(true));
  };
  const isBehind = !shown || (drawing !== undefined && shown.hints !== hints);
  return (
    <figure ref={frame} class={wide ? "figure wide" : "figure"} data-figure={name} aria-busy={isBehind}>
      <div class="figure-head">
        <h3 class="wrap">{title}</h3>
        <Button
          kind="quiet"
          small
          disabled={!shown}
          aria-label={`Save as SVG: ${title}`}
          onClick={() => shown && saveSvg(stem, shown.svg)}
        >
          SVG
        </Button>
        <Button
          kind="quiet"
          small
          disabled={!shown}
          aria-label={`Save as PNG: ${title}`}
          onClick={() => shown && saveAsPng(shown.svg)}
        >
          PNG
        </Button>
      </div>
      {failed && <Notice tone="error">This browser would not make a PNG. Save the figure as SVG instead.</Notice>}
      <Hints shown={shown} title={title}>
        <div ref={holder} class="figure-drawing" />
      </Hints>
      <figcaption class="hint">{caption}</figcaption>
    </figure>
  );
}
