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
