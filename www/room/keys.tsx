/** What each key does in the room, and the list of that for the reader. */
import type { JSX } from "preact";
import { PANS, ZOOM_STEP } from "../cases/gestures";
import type { Worklist } from "../generated/run/run.js";
import { actualSize, FITTED, panned, zoomed } from "./look";
import { askedOf, type Sitting } from "./sitting";
import type { FilmView } from "./use-film";
import { absentOn, optionsOf, UNREADABLE } from "./words";

/** What keys act on. */
export interface Controls {
  sitting: Sitting;
  view: FilmView;
  allows(answer: string): boolean;
  nextImage(): void;
  togglePause(): void;
  save(): void;
}

/** On a keyboard with another alphabet, a letter goes by its place. */
function keyOf({ key, code }: KeyboardEvent): string {
  const isOtherLetter = /^\p{L}$/u.test(key) && !/[a-z]/i.test(key) && code.startsWith("Key");
  return isOtherLetter ? code.slice(3).toLowerCase() : key.length === 1 ? key.toLowerCase() : key;
}

/** What a key does, if anything. A key that is held down moves the view, but answers only once. */
export function actionOf(event: KeyboardEvent, controls: Controls): (() => void) | undefined {
  const { sitting, view, allows } = controls;
  const key = keyOf(event);
  const once = (action: () => void) => () => event.repeat || action();
  if (event.altKey) return undefined;
  if (event.ctrlKey || event.metaKey) return { s: once(controls.save), z: once(sitting.undo) }[key];
  // A slider keeps its own arrows.
  if (key.startsWith("Arrow") && event.target instanceof HTMLInputElement) return undefined;
  const pan = event.shiftKey && PANS[key];
  if (pan) return () => view.change((look, sizes) => panned(look, sizes, pan));

  const { scale } = sitting.worklist;
  const give = (answer: string, to = sitting.answer) => once(() => allows(answer) && to(answer));
  const option = optionsOf(scale).find((one) => one.key === key);
  if (option) return give(option.answer);
  const zoom = (factor: number) => () => view.change((look, sizes) => zoomed(look, sizes, factor));
  const at = sitting.cursor.peek();
  const asked = at ? askedOf(sitting.worklist, at.place) : [];
  const point = (by: number) => () => sitting.pointAt(asked[asked.indexOf(at?.finding ?? 0) + by]);
  const actions: Record<string, (() => void) | undefined> = {
    x: give(UNREADABLE, sitting.answerAll),
    r: asked.length > 1 ? give(absentOn(scale), sitting.answerRest) : undefined,
    Backspace: once(sitting.undo),
    ArrowLeft: once(() => sitting.step(-1)),
    ArrowRight: once(() => sitting.step(1)),
    ArrowUp: point(-1),
    ArrowDown: point(1),
    "+": zoom(ZOOM_STEP),
    "=": zoom(ZOOM_STEP),
    "-": zoom(1 / ZOOM_STEP),
    "0": () => view.change(() => FITTED),
    a: () => view.change(actualSize),
    i: once(() => view.change((look) => ({ ...look, inverted: !look.inverted }))),
    v: once(controls.nextImage),
    p: once(controls.togglePause),
  };
  return actions[key];
}

export function KeyList({ worklist: { scale, findings } }: { worklist: Worklist }): JSX.Element {
  const several = findings.length > 1;
  const keys = [
    scale === "yes-no" ? ["Y, N, U", "Yes, no, unsure"] : [`1 to ${scale.rating}`, "The rating"],
    several && ["R", "The rest of the findings are absent"],
    ["X", "The film is unreadable"],
    ["Backspace", "Undo the last answer"],
    ["← →", "Previous or next film"],
    several && ["↑ ↓", "Choose a finding"],
    ["Drag", "Window and level; once zoomed, pan"],
    ["Right drag", "Window and level at any zoom"],
    ["Wheel, + −", "Zoom"],
    ["Shift + arrow", "Pan"],
    ["A, I, 0", "Actual size, invert, reset"],
    ["V", "A case’s next image, if it has several"],
    ["P", "Pause the clock"],
    ["Ctrl + S", "Save your answers"],
  ].filter((row) => row !== false);
  return (
    <dl class="room-keys small">
      {keys.map(([key, meaning]) => (
        <div key={key}>
          <dt>
            <kbd>{key}</kbd>
          </dt>
          <dd>{meaning}</dd>
        </div>
      ))}
    </dl>
  );
}
