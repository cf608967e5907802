/** The route from image files and a model to predictions, which are then scored as a prediction file would be. */
import { computed } from "@preact/signals";
import type { Services } from "../work/services";
import type { Store } from "../work/store";
import { createClients } from "./client";
import { createInputs, type FromTables } from "./inputs";
import { createKept } from "./kept";
import { createOutcome } from "./outcome";
import { createPictures } from "./pictures";
import { createProgress } from "./progress";
import { createSetup } from "./setup";

export type Run = ReturnType<typeof createRun>;

export function createRun(store: Store, services: Services, tables: FromTables) {
  const clients = createClients(services.runner, store.closed);
  const kept = createKept(services, clients);
  const inputs = createInputs(store, clients, tables);
  const loaded = { ...inputs, ...createSetup(store, clients, inputs) };
  const running = { ...loaded, ...createProgress(store, clients, kept, loaded) };
  const ended = createOutcome(store, clients, running);
  const savedLines = computed(() => {
    const [{ savedRun, tables }, finished] = [store.work.value, ended.finishedRun.value];
    if (finished) return finished === savedRun ? finished.lines : undefined;
    return tables.map(({ source }) => ("file" in source ? source.lines : undefined)).find(Boolean);
  });
  return { ...running, ...ended, ...createPictures(clients, loaded, savedLines), clients, kept };
}
