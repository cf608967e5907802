/** The steps beside scoring. Each runs by itself, on a worker of its own, whenever its files or choices change. */
import { computed, signal, type ReadonlySignal } from "@preact/signals";
import type { Protocol, ScoringError, Slot, Step, StepOutcome } from "../generated/score/score.js";
import { Stopped } from "../scoring/client";
import { fileName, type NamedFile } from "../work/images";
import { latest, untilAborted } from "../work/latest";
import { filesAt, isStep, PLACES, placesOf, STEPS } from "../work/places";
import { applied, holdsName, sameItems, valueAt, type Question, type Setting } from "../work/settings";
import { messageOf } from "../work/errors";
import { type Store } from "../work/store";
import type { ProtocolState } from "./protocol";
import type { Scorer } from "./scorer";
import type { TableState } from "./tables";

interface SlottedFile {
  slot: Slot;
  source: NamedFile;
}

/** Why a step has no result. With choices it is a question. */
export interface StepFailure extends Question {
  /** Whether the same inputs might succeed another time. */
  passing: boolean;
  /** Whether nothing is wrong, but the user has yet to go on. */
  isUnfinished: boolean;
  /** The protocol's field at fault, or the name in the settings that a table lacks. */
  about: Pick<Partial<ScoringError>, "setting" | "unmet">;
}

/** What the steps take from the images. */
export interface FromHeaders {
  imageIndex: ReadonlySignal<Blob | null>;
  isIndexing: ReadonlySignal<boolean>;
}

export type StepState = ReturnType<typeof createStep>;
export type Steps = ReturnType<typeof createSteps>;

const USE_HEADERS: Step[] = ["sample", "monitor"];
/** The parts of the protocol that a step reads besides its own. Agree lays out readings as Readers does. */
const BORROWED: Partial<Record<Step, Step>> = { agree: "readers" };

/** A list that wakes its readers only when its items change. */
function steady<T>(list: () => T[]): ReadonlySignal<T[]> {
  let last: T[] = [];
  return computed(() => {
    const now = list();
    return sameItems(now, last) ? last : (last = now);
  });
}

function createStep(
  step: Step,
  store: Store,
  scorer: Scorer,
  { baseProtocol }: ProtocolState,
  headers: { index: ReadonlySignal<NamedFile | undefined>; isIndexing: ReadonlySignal<boolean> },
) {
  const [placed, settings, places] = [store.part("placed"), store.part("settings"), placesOf(step)];
  const own = steady(() => placed.value.filter(({ place }) => place && places.includes(place)));
  const sources = computed(() => own.value.map(({ source }) => source));
  const missing = computed(() => places.filter((place) => PLACES[place].isNeeded && !filesAt(own.value, place)[0]));

  const applies = ({ path: [part], owner }: Setting): boolean =>
    owner ? sources.value.some((one) => one === owner) : !isStep(part) || part === step || part === BORROWED[step];
  // An answer about a file comes after a setting for all files, and so holds over it.
  const said = steady(() => settings.value.filter(applies).sort((a, b) => Number(!!a.owner) - Number(!!b.owner)));
  /** The protocol with which the command line gives this step's result. */
  const protocol = computed(() => baseProtocol.value && applied(baseProtocol.value, said.value, sources.value));

  /** The added file that a message or a guess names. */
  const ownerOf = (file: string | null | undefined): NamedFile =>
    sources.peek().find(({ name }) => name === file) ??
    sources.peek().find(({ name }) => fileName(name) === file) ??
    sources.peek()[0] ?? { name: "", file: new Blob() };

  const retries = signal(0);
  let halt = new AbortController();

  async function run(files: SlottedFile[], plan: Protocol, stale: AbortSignal): Promise<StepOutcome | StepFailure> {
    const { signal: halted } = (halt = new AbortController());
    const names = files.map(({ slot, source }) => ({ slot, name: source.name }));
    const contents = files.map(({ source }) => source.file);
    try {
      const { outcome } = await scorer.apart((client) => {
        for (const ended of [stale, halted]) ended.addEventListener("abort", () => client.stop());
        return client.ask("runStep", step, names, contents, plan);
      });
      return outcome;
    } catch (error) {
      const { file, setting, unmet, choices = [] } = error as Partial<ScoringError>;
      const lacksSize = setting === "size" && !valueAt(plan, ["sample", "size"]);
      const own = halted.aborted ? "You stopped this step." : lacksSize && "Enter how many films can be read.";
      const text =
        own || messageOf(error) || "One of these files was changed or moved since you added it: add it again.";
      return {
        text,
        choices,
        owner: ownerOf(file),
        step,
        passing: error instanceof Stopped,
        isUnfinished: Boolean(own),
        about: { setting: setting ?? null, ...(unmet && { unmet }) },
      };
    }
  }

  const answer = latest(store, () => {
    if (missing.value.length > 0 || !protocol.value) return null;
    const plan = protocol.value;
    const files = own.value.map(({ place, source }): SlottedFile => ({ slot: place?.split("/")[1] as Slot, source }));
    if (USE_HEADERS.includes(step)) {
      if (headers.isIndexing.value) return untilAborted;
      if (headers.index.value) files.push({ slot: "image_index", source: headers.index.value });
    }
    void retries.value;
    return (stale) => run(files, plan, stale);
  });

  const isPending = computed(() => answer.value.pending);
  const outcome = computed(() => (answer.value.value && "document" in answer.value.value ? answer.value.value : null));
  let columns: string[] = [];
  return {
    sources,
    missing,
    protocol,
    ownerOf,
    isPending,
    /** While the step is pending, this is still the outcome from before. */
    outcome,
    failure: computed(() => {
      const { value, pending } = answer.value;
      return value && "text" in value && !pending ? value : null;
    }),
    isFinal: computed(() => outcome.value !== null && !isPending.value && !store.isPending.value),
    /** The columns that the choices can name. They outlast a refusal, which another choice may have to mend. */
    columns: computed(() => (columns = missing.value.length > 0 ? [] : (outcome.value?.columns ?? columns))),
    /** The settings for all steps that name what a refusal is about, such as a filter on a column that only Score has. */
    misfits({ about: { setting, unmet } }: StepFailure): Setting[] {
      const isMeant = ({ path, value }: Setting): boolean =>
        unmet ? holdsName([path.slice(2), value], unmet) : path.includes(setting ?? "");
      return said.value.filter((one) => !one.owner && !isStep(one.path[0]) && isMeant(one));
    },
    /** Has this step alone go on without a setting. */
    exempt({ path }: Setting, { owner }: StepFailure): void {
      const exemption = { path, value: valueAt(baseProtocol.peek(), path), owner, step };
      store.change("leaving out a setting", (work) => ({ settings: [...work.settings, exemption] }));
    },
    stop: (): void => halt.abort(),
    retry: (): void => void (retries.value += 1),
  };
}

export function createSteps(store: Store, scorer: Scorer, state: ProtocolState & TableState, run: FromHeaders) {
  const added = computed(() => state.tables.value.find(({ role }) => role === "image_index")?.source);
  const index = computed((): NamedFile | undefined => {
    if (run.imageIndex.value) return { name: "The images", file: run.imageIndex.value };
    return added.value && "file" in added.value ? added.value : undefined;
  });
  const all = STEPS.map((step) => createStep(step, store, scorer, state, { index, isIndexing: run.isIndexing }));
  return {
    steps: Object.fromEntries(STEPS.map((step, at) => [step, all[at]])) as Record<Step, StepState>,
    shownStep: store.part("step"),
    areStepsPending: computed(() => all.some(({ isPending }) => isPending.value)),
  };
}
