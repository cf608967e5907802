/** The partial run in the browser's storage. Nothing is written, and no database made, unless the user asks. */
import { signal } from "@preact/signals";

const DATABASE = "cxr-eval-partial-run";
const STORE = "parts";
/** Another tab may put its own run in place of this one. The parts that this tab still adds must not join that run. */
const TAB = Math.random();

interface Part {
  tab: number;
  bytes: ArrayBuffer;
}

/** Whether the user wants the run kept. */
export const keeping = signal(false);
/** Whether a run is in storage. */
export const isKept = signal(false);
export const storageProblem = signal<string | null>(null);

let queue: Promise<unknown> = findKept();

async function findKept(): Promise<void> {
  try {
    isKept.value = (await indexedDB.databases()).some(({ name }) => name === DATABASE);
  } catch {
    // A browser that denies storage has kept nothing.
  }
}

function settled<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Steps happen in the order that they are asked for. A failure is shown, and ends the keeping but not the run. */
function inTurn<T>(step: () => Promise<T>): Promise<T | null> {
  const turn = queue.then(step).catch(() => {
    keeping.value = false;
    storageProblem.value =
      "This browser's storage is full or turned off, so the run is not kept there. Save the partial run as a file instead.";
    return null;
  });
  queue = turn;
  return turn;
}

async function withStore<T>(mode: IDBTransactionMode, use: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  const opening = indexedDB.open(DATABASE);
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { autoIncrement: true });
  const database = await settled(opening);
  try {
    const transaction = database.transaction(STORE, mode);
    const request = use(transaction.objectStore(STORE));
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    return request.result;
  } finally {
    database.close();
  }
}

/** Stores a part of the run, if the user wants that: after what is there, or in its place. */
export function keep(part: Blob, place: "after" | "instead"): void {
  void inTurn(async () => {
    if (!keeping.peek()) return;
    const bytes = await part.arrayBuffer();
    await withStore("readwrite", (store) => {
      if (place === "instead") store.clear();
      return store.add({ tab: TAB, bytes } satisfies Part);
    });
    isKept.value = true;
    storageProblem.value = null;
  });
}

export function readKept(): Promise<Blob | null> {
  return inTurn(async () => {
    await findKept();
    if (!isKept.peek()) return null;
    const parts = await withStore<Part[]>("readonly", (store) => store.getAll());
    return new Blob(parts.filter(({ tab }) => tab === parts[0]?.tab).map(({ bytes }) => bytes));
  });
}

export function eraseKept(): void {
  keeping.value = false;
  void inTurn(async () => {
    await settled(indexedDB.deleteDatabase(DATABASE));
    isKept.value = false;
  });
}
