import { compileModule } from "../embedded";
import RunWorker from "../run/run.worker.ts?worker&inline";
import ScoringWorker from "../scoring/scoring.worker.ts?worker&inline";
import type { Services, Shelf } from "../work/services";

const STORE = "parts";

function settled<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** A shelf is an IndexedDB database. */
function storage<T>(name: string): Shelf<T> {
  async function withStore<R>(mode: IDBTransactionMode, use: (store: IDBObjectStore) => IDBRequest<R>): Promise<R> {
    const opening = indexedDB.open(name);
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
  async function exists(): Promise<boolean> {
    try {
      return (await indexedDB.databases()).some((database) => database.name === name);
    } catch {
      // A browser that denies storage has kept nothing.
      return false;
    }
  }
  return {
    exists,
    read: async () => ((await exists()) ? withStore<T[]>("readonly", (store) => store.getAll()) : []),
    add: async (value) => void (await withStore("readwrite", (store) => store.add(value))),
    erase: async () => void (await settled(indexedDB.deleteDatabase(name))),
  };
}

export const BROWSER_SERVICES: Services = {
  scorer: {
    compile: () => compileModule("score"),
    compileStudy: () => compileModule("study"),
    start: () => new ScoringWorker(),
  },
  runner: { compile: () => compileModule("run"), start: () => new RunWorker() },
  storage,
};
