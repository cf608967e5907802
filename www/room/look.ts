/** How a film is being looked at, and what each gesture makes of that. */
import { within } from "../cases/gestures";
import { AS_STORED, type GreyWindow } from "../run/pictures";

/** A size in pixels: the device's for a screen, and its own for a film. */
export interface Size {
  width: number;
  height: number;
}

export interface Look {
  /** At 1 the whole film just fits. */
  zoom: number;
  /** What lies in the middle of the screen, in fractions of the film. */
  x: number;
  y: number;
  window: GreyWindow;
  inverted: boolean;
}

export interface Sizes {
  screen: Size;
  film: Size;
}

export const FITTED: Look = { zoom: 1, x: 0.5, y: 0.5, window: AS_STORED, inverted: false };

/** The ends of window and level. They reach past the file's own window, to what that clips. */
export const WINDOW = { min: 0.01, max: 4 };
export const LEVEL = { min: -0.5, max: 1.5 };
/** The most pixels of the screen that one of the film may cover. */
const MOST_SCALE = 8;

/** Pixels of the screen for each of the film, when it just fits. */
export function fitOf({ screen, film }: Sizes): number {
  return Math.min(screen.width / film.width, screen.height / film.height);
}

/** Moves the film by fractions of the screen. Along an axis on which it fits, it stays in the middle. */
export function panned(look: Look, sizes: Sizes, [across, down]: [number, number]): Look {
  const moved = (middle: number, by: number, side: keyof Size): number => {
    const seen = sizes.screen[side] / (sizes.film[side] * fitOf(sizes) * look.zoom);
    return seen >= 1 ? 0.5 : within(seen / 2, middle - by * seen, 1 - seen / 2);
  };
  return { ...look, x: moved(look.x, across, "width"), y: moved(look.y, down, "height") };
}

/** Zooms by `factor`, holding still a point that is given in fractions of the screen from its middle. */
export function zoomed(look: Look, sizes: Sizes, factor: number, [x, y]: [number, number] = [0, 0]): Look {
  const actual = 1 / fitOf(sizes);
  const zoom = within(Math.min(1, actual), look.zoom * factor, Math.max(2, MOST_SCALE * actual));
  const growth = zoom / look.zoom - 1;
  return panned({ ...look, zoom }, sizes, [-x * growth, -y * growth]);
}

/** One pixel of the film on each of the screen. */
export function actualSize(look: Look, sizes: Sizes): Look {
  return panned({ ...look, zoom: 1 / fitOf(sizes) }, sizes, [0, 0]);
}

/** A drag to the right widens the window, and one downwards darkens. A narrow window moves in finer steps. */
export function windowed(look: Look, [across, down]: [number, number]): Look {
  const { centre, width } = look.window;
  return {
    ...look,
    window: {
      centre: within(LEVEL.min, centre + down * Math.max(width, 0.2), LEVEL.max),
      width: within(WINDOW.min, width * 8 ** across, WINDOW.max),
    },
  };
}
