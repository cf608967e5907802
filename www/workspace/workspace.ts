/** All that the page knows, as one object: the user's work, what follows from it, and the ways to change it. */
import { computed } from "@preact/signals";
import { createRoom } from "../room/room";
import { createRun } from "../run/run";
import { createAnalysis } from "../state/analysis";
import { createFocus } from "../state/focus";
import { createHanding } from "../state/handing";
import { createPreviews } from "../state/previews";
import { createProtocol } from "../state/protocol";
import { Scorer } from "../state/scorer";
import { createSteps } from "../state/steps";
import { createSummary } from "../state/summary";
import { createTables } from "../state/tables";
import { isStep } from "../work/places";
import type { Services } from "../work/services";
import { createStore, type Step } from "../work/store";
import { NO_WORK } from "../work/work";
import { createIntake } from "./intake";
import { createSaving } from "./saving";
import { createUnsaved } from "./unsaved";

export type Workspace = ReturnType<typeof createWorkspace>;

/** An empty workspace. `earlier` is what Undo may go back to. */
export function createWorkspace(services: Services, earlier: Step[] = []) {
  const closing = new AbortController();
  const store = createStore(NO_WORK, earlier, closing.signal);
  const scorer = new Scorer(services.scorer, store.closed);
  const protocol = createProtocol(store, scorer);
  const given = { ...protocol, ...createTables(store, scorer, protocol) };
  const hasPredictionFiles = computed(() => given.predictionTables.value.length > 0);
  const placed = store.part("placed");
  const usesHeaders = computed(
    () => hasPredictionFiles.value || placed.value.some(({ place }) => place?.endsWith("/predictions")),
  );
  const run = createRun(store, services, {
    offeredRecipe: computed(() => protocol.baseProtocol.value?.recipe ?? ""),
    hasPredictionFiles,
    wantsIndex: computed(() => usesHeaders.value && given.tables.value.every(({ role }) => role !== "image_index")),
  });
  const room = createRoom(store, run.clients);
  const isIndexing = computed(() => run.progress.value?.task === "index");
  const study = createSteps(store, scorer, given, { imageIndex: run.imageIndex, isIndexing });
  const handing = createHanding(store, { ...given, ...study }, run);
  // The report holds the other steps' sections too, so it is not final before they are.
  const busy = computed(() => run.busy.value || study.areStepsPending.value || handing.isComparing.value);
  const state = { ...given, ...study, ...createAnalysis(store, scorer, given, { ...run, busy }) };
  const saving = { ...createSaving(store, scorer, run), ...createUnsaved(store, run) };
  return {
    ...store,
    ...state,
    ...createPreviews(store, scorer, state),
    ...createFocus(state),
    ...handing,
    ...createSummary(store, scorer, state),
    ...saving,
    ...createIntake(store, scorer, { ...state, ...saving }, run, room),
    scorer,
    run,
    room,
    hasFiles: computed(
      () => store.work.value.tables.length + placed.value.length > 0 || run.inUse.value || !state.isLive.value,
    ),
    /** The protocol with which the command line gives the result on show. */
    protocolToSave: computed(() => {
      const step = study.shownStep.value;
      return (isStep(step) ? study.steps[step].protocol : state.scoringProtocol).value;
    }),
    /** Stops all its work and frees its workers. */
    close: (): void => closing.abort(),
  };
}

/** Closes a workspace and gives a new one. Unless the user was asked before losing something, Undo brings it back. */
export function startAgain(old: Workspace, services: Services): Workspace {
  const earlier = old.unsaved.peek().size > 0 ? [] : [{ work: old.withRuns(), action: "starting again" }];
  old.close();
  return createWorkspace(services, earlier);
}
