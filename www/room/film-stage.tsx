import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { wheelFactor, ZOOM_STEP } from "../cases/gestures";
import { Slider } from "../cases/slider";
import type { FilmPicture } from "../generated/run/run.js";
import { imageData } from "../run/pictures";
import { Button, formatPercent } from "../ui";
import { actualSize, fitOf, FITTED, LEVEL, panned, WINDOW, windowed, zoomed, type Size } from "./look";
import type { FilmView } from "./use-film";

/** One of its pixels is one of the device's, so the browser resamples nothing. */
function Canvas({ picture, screen, label }: { picture: FilmPicture; screen: Size; label: string }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    context?.clearRect(0, 0, screen.width, screen.height);
    context?.putImageData(imageData(picture.pixels), picture.left, picture.top);
  }, [picture]);
  const style = { width: screen.width / devicePixelRatio, height: screen.height / devicePixelRatio };
  return <canvas ref={canvas} {...screen} style={style} role="img" aria-label={label} />;
}

interface StageProps {
  view: FilmView;
  /** What the film is called, which must not be its file's name. */
  label: string;
  /** Shown in the film's place. */
  cover: ComponentChildren;
}

/** The film on black, and the controls of how it is shown. */
export function FilmStage({ view, label, cover }: StageProps): JSX.Element {
  const { drawn, look, change, setScreen } = view;
  const stage = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      const pixels = (length = 0): number => Math.max(1, Math.floor(length * devicePixelRatio));
      setScreen({ width: pixels(entry?.contentRect.width), height: pixels(entry?.contentRect.height) });
    });
    if (stage.current) observer.observe(stage.current);
    stage.current?.focus();
    return () => observer.disconnect();
  }, []);
  const shown = !cover && drawn?.picture ? drawn : undefined;
  const inert = !shown;
  return (
    <section class="film" aria-label="Film">
      <div
        ref={stage}
        class="viewer-stage film-stage"
        tabIndex={-1}
        onContextMenu={(event) => event.preventDefault()}
        onPointerDown={(event) => shown && event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={(event) => {
          if (inert || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
          const { clientWidth, clientHeight } = event.currentTarget;
          const moved: [number, number] = [event.movementX / clientWidth, event.movementY / clientHeight];
          const mayPan = event.buttons === 1 && !event.shiftKey;
          change((look, sizes) => (mayPan && look.zoom > 1 ? panned(look, sizes, moved) : windowed(look, moved)));
        }}
        onWheel={(event) => {
          if (inert) return;
          event.preventDefault();
          const { left, top, width, height } = event.currentTarget.getBoundingClientRect();
          const point: [number, number] = [(event.clientX - left) / width - 0.5, (event.clientY - top) / height - 0.5];
          change((look, sizes) => zoomed(look, sizes, wheelFactor(event), point));
        }}
      >
        {shown && <Canvas picture={shown.picture} screen={shown.screen} label={label} />}
        {!shown && (
          <div class="viewer-message stack">
            {cover ||
              (drawn ? (
                <p role="alert">
                  This film cannot be shown. {drawn.problem} Mark it unreadable, or skip it and tell the coordinator.
                </p>
              ) : (
                <p>Loading the film…</p>
              ))}
          </div>
        )}
      </div>
      <div class="row small film-tools">
        <Button
          small
          aria-label="Zoom out"
          disabled={inert}
          onClick={() => change((look, sizes) => zoomed(look, sizes, 1 / ZOOM_STEP))}
        >
          −
        </Button>
        <Button
          small
          aria-label="Zoom in"
          disabled={inert}
          onClick={() => change((look, sizes) => zoomed(look, sizes, ZOOM_STEP))}
        >
          +
        </Button>
        <Button small disabled={inert} onClick={() => change(actualSize)}>
          Actual size
        </Button>
        <Button
          small
          disabled={inert}
          aria-pressed={look.inverted}
          onClick={() => change((look) => ({ ...look, inverted: !look.inverted }))}
        >
          Invert
        </Button>
        <Slider
          label="Window"
          value={look.window.width}
          {...WINDOW}
          disabled={inert}
          onInput={(width) => change((look) => ({ ...look, window: { ...look.window, width } }))}
        />
        <Slider
          label="Level"
          value={look.window.centre}
          {...LEVEL}
          disabled={inert}
          onInput={(centre) => change((look) => ({ ...look, window: { ...look.window, centre } }))}
        />
        <Button small disabled={inert} onClick={() => change(() => FITTED)}>
          Reset
        </Button>
        <span class="muted film-scale">
          {shown && `Zoom ${formatPercent(look.zoom * fitOf({ screen: shown.screen, film: shown.picture }), 0)}`}
        </span>
      </div>
    </section>
  );
}
