/** Long work on the main thread, cut into tasks between which the page can draw. */

const TURN_MS = 10;

let last: Promise<void> = Promise.resolve();

/** Resolves in a task of its own, after all earlier callers', so that many drawings never add up to one long task. */
export function ownTurn(): Promise<void> {
  last = last.then(
    () =>
      new Promise((resolve) => {
        // Unlike a timer, a message is not slowed down in a background tab.
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => {
          port1.close();
          resolve();
        };
        port2.postMessage(null);
      }),
  );
  return last;
}

/** As `Array.map`, giving way every few milliseconds. */
export async function mapInTurns<T, R>(
  items: Iterable<T>,
  change: (item: T) => R,
  stopped?: AbortSignal,
): Promise<R[]> {
  const results: R[] = [];
  let since = performance.now();
  for (const item of items) {
    results.push(change(item));
    if (performance.now() - since < TURN_MS) continue;
    await ownTurn();
    stopped?.throwIfAborted();
    since = performance.now();
  }
  return results;
}
