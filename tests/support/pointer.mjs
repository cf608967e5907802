/**
 * Clicking on a page that is still being laid out. A driver measures where a control is and then clicks that point, so
 * a figure that arrives in between gives the click to something else. A person sees that, and aims again.
 */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

const MOST_TRIES = 50;

/** Runs in the page. It aims at `control`, and keeps a click that misses it from reaching anything else. */
function aim(control) {
  const watching = new AbortController();
  const shot = { hit: false, strayed: undefined, end: () => watching.abort() };
  const targets = [control, ...(control.labels ?? [])];
  const judge = (event) => {
    if (!event.isTrusted) return;
    if (!targets.some((target) => target.contains(event.target))) shot.strayed ??= event.target.outerHTML.slice(0, 200);
    if (shot.strayed) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (event.type === "click") {
      shot.hit = true;
      shot.end();
    }
  };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    addEventListener(type, judge, { capture: true, signal: watching.signal });
  }
  // At the edge of the window it could be under the sticky header.
  control.scrollIntoView({ block: "center", behavior: "instant" });
  const { left = 0, top = 0, width = 0, height = 0 } = control.getClientRects()[0] ?? {};
  return Object.assign(shot, { point: [Math.round(left + width / 2), Math.round(top + height / 2)] });
}

/** Clicks an element with the mouse, exactly once. It fails if the element stays covered, disabled or on the move. */
export async function clickOn(control) {
  let outcome;
  for (let tries = 0; tries < MOST_TRIES; tries += 1) {
    const shot = await control.evaluateHandle(aim);
    await control.frame.page().mouse.click(...(await shot.evaluate(({ point }) => point)));
    outcome = await shot.evaluate(({ hit, strayed, end }) => (end(), { hit, strayed }));
    if (outcome.hit) return;
    await sleep(100);
  }
  const wanted = await control.evaluate(({ outerHTML }) => outerHTML);
  assert.fail(`A click went to ${outcome.strayed ?? "nothing"}, and not to ${wanted}`);
}
