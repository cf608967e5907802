import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { AS_STORED, type GreyWindow } from "../run/pictures";
import { Button, formatCount } from "../ui";
import type { ImageFile } from "../work/images";
import { Bitmap } from "./bitmap";
import { PANS, wheelFactor, within, ZOOM_STEP } from "./gestures";
import { Slider } from "./slider";
import { usePicture } from "./use-picture";

/** How one image is being looked at. `x` and `y` shift it, in fractions of the stage. */
interface Look {
  id: string;
  zoom: number;
  x: number;
  y: number;
  window?: GreyWindow;
}

const NARROWEST = 0.02;
const WIDEST = 2;
const MOST_ZOOM = 16;

function panned(look: Look, [x, y]: [number, number]): Look {
  const reach = (look.zoom - 1) / 2;
  return { ...look, x: within(-reach, look.x + x, reach), y: within(-reach, look.y + y, reach) };
}

/** Zooms by `factor`, holding still the point `x`, `y` from the stage's middle. */
function zoomed(look: Look, factor: number, [x, y]: [number, number] = [0, 0]): Look {
  const zoom = within(1, look.zoom * factor, MOST_ZOOM);
  const growth = zoom / look.zoom - 1;
  return panned({ ...look, zoom }, [(look.x - x) * growth, (look.y - y) * growth]);
}

function windowed(look: Look, [across, down]: [number, number]): Look {
  const { centre, width } = look.window ?? AS_STORED;
  return {
    ...look,
    window: { centre: within(0, centre + down, 1), width: within(NARROWEST, width + 2 * across, WIDEST) },
  };
}

/** One image, with zoom, pan, window and level. `cover` is shown in its place, such as an occlusion map. */
export function Viewer({ image, cover }: { image: ImageFile; cover: ComponentChildren }): JSX.Element {
  const { id } = image;
  const fitted: Look = { id, zoom: 1, x: 0, y: 0 };
  const [latest, setLook] = useState(fitted);
  const look = latest.id === id ? latest : fitted;
  const change = (to: (look: Look) => Look): void => setLook((old) => to(old.id === id ? old : fitted));
  const { picture, problem } = usePicture(image, look.zoom > 3 ? 4096 : look.zoom > 1 ? 2048 : 1024, look.window);
  const window = look.window ?? AS_STORED;
  const inert = Boolean(cover) || problem !== undefined;

  const press = (event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const pan = event.shiftKey && PANS[event.key];
    if (pan) change((look) => panned(look, pan));
    else if (event.key === "+" || event.key === "=") change((look) => zoomed(look, ZOOM_STEP));
    else if (event.key === "-") change((look) => zoomed(look, 1 / ZOOM_STEP));
    else if (event.key === "0") setLook(fitted);
    else return;
    event.preventDefault();
  };
  return (
    <div class="viewer">
      <div
        class="viewer-stage"
        role="group"
        aria-label="Image. Plus and minus zoom, and Shift with an arrow key pans."
        tabIndex={0}
        onKeyDown={press}
        onContextMenu={(event) => event.preventDefault()}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={(event) => {
          if (inert || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
          const { clientWidth, clientHeight } = event.currentTarget;
          const moved: [number, number] = [event.movementX / clientWidth, event.movementY / clientHeight];
          change((look) => (look.zoom > 1 && event.buttons === 1 && !event.shiftKey ? panned : windowed)(look, moved));
        }}
        onWheel={(event) => {
          if (inert || event.deltaY === 0) return;
          event.preventDefault();
          const { left, top, width, height } = event.currentTarget.getBoundingClientRect();
          const factor = wheelFactor(event);
          change((look) =>
            zoomed(look, factor, [(event.clientX - left) / width - 0.5, (event.clientY - top) / height - 0.5]),
          );
        }}
      >
        {cover || (
          <>
            <div
              class="viewer-image"
              style={{ transform: `translate(${100 * look.x}%, ${100 * look.y}%) scale(${look.zoom})` }}
            >
              {picture && <Bitmap image={picture.image} label={`The image ${id}`} />}
            </div>
            {picture ? (
              <span class="viewer-corner">
                {formatCount(picture.width)} × {formatCount(picture.height)} · Zoom {look.zoom.toFixed(1)} · Not for
                diagnosis
              </span>
            ) : (
              <p class="viewer-message" role="status">
                {problem ?? "Loading the image…"}
              </p>
            )}
          </>
        )}
      </div>
      <div class="row small">
        <Button
          small
          aria-label="Zoom out"
          disabled={inert}
          onClick={() => change((look) => zoomed(look, 1 / ZOOM_STEP))}
        >
          −
        </Button>
        <Button small aria-label="Zoom in" disabled={inert} onClick={() => change((look) => zoomed(look, ZOOM_STEP))}>
          +
        </Button>
        <Slider
          label="Window"
          value={window.width}
          min={NARROWEST}
          max={WIDEST}
          disabled={inert}
          onInput={(width) => setLook({ ...look, window: { ...window, width } })}
        />
        <Slider
          label="Level"
          value={window.centre}
          min={0}
          max={1}
          disabled={inert}
          onInput={(centre) => setLook({ ...look, window: { ...window, centre } })}
        />
        <Button small disabled={inert} onClick={() => setLook(fitted)}>
          Reset
        </Button>
      </div>
    </div>
  );
}
