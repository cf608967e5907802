/** Handing a file from one step to another. What is handed on is a copy, which later changes leave as it is. */
import { computed } from "@preact/signals";
import type { MadeFile, Step } from "../generated/score/score.js";
import { latest } from "../work/latest";
import { filesAt, PLACES, STEP_NAMES, stepOf, STEPS } from "../work/places";
import type { Place, StepName, StudyFile } from "../work/places";
import { asTable, inTurn, withFile, without, withTable } from "../work/placing";
import { haveSameBytes } from "../work/sources";
import type { Store } from "../work/store";
import type { Edit, Source } from "../work/work";
import type { FromImages } from "./analysis";
import type { Steps } from "./steps";
import type { TableState } from "./tables";

/** Files of another step that could fill a place. */
export interface Offer {
  from: StepName;
  files: StudyFile[];
}

/** Files that were handed on, and that their step would now make otherwise. */
export interface Outdated {
  step: Step;
  kind: string;
  name: string;
}

/** The step that makes each kind of file that is followed. */
const MAKERS: Record<string, Step> = { sample: "sample", truth: "agree", agreement: "agree" };

/** For each place, where its files may be already. `truth` and `predictions` are the tables that are scored. */
const LENDERS: Partial<Record<Place, (Place | "truth" | "predictions" | "labels")[]>> = {
  "sample/predictions": ["predictions"],
  "sample/truth": ["truth"],
  "agree/readings": ["readers/readings", "score/readings", "labels", "truth"],
  "score/readings": ["agree/readings", "readers/readings"],
  "score/sample": ["read/sample"],
  "readers/truth": ["truth"],
  "readers/readings": ["agree/readings", "score/readings"],
  "monitor/predictions": ["predictions"],
  "monitor/truth": ["truth"],
};

const fileOf = ({ kind, name, text }: Pick<MadeFile, "kind" | "name" | "text">): StudyFile => ({
  name,
  file: new Blob([text]),
  made: kind,
});
const files = (sources: (Source | undefined)[]): StudyFile[] =>
  sources.flatMap((source) => (source && "file" in source ? [source] : []));

export function createHanding(store: Store, state: TableState & Steps, run: Pick<FromImages, "finishedRun">) {
  const { steps, tables, truthTable, predictionTables } = state;
  const placed = store.part("placed");

  function madeBy(step: Step, kind: string): StudyFile | undefined {
    const outcome = steps[step].outcome.value;
    if (outcome && kind === "agreement") return fileOf({ kind, name: "agreement.json", text: outcome.json });
    const made = outcome?.files.find((file) => file.kind === kind);
    return made && fileOf(made);
  }

  function lent(lender: NonNullable<(typeof LENDERS)[Place]>[number]): StudyFile[] {
    if (lender === "truth") return files([truthTable.value?.source]);
    if (lender === "labels")
      return files(tables.value.map(({ source, doubt }) => (doubt === "truth" ? source : undefined)));
    if (lender !== "predictions") return filesAt(placed.value, lender);
    const finished = run.finishedRun.value;
    const added = files(predictionTables.value.map(({ source }) => source));
    return finished ? [...added, { name: `${finished.name}.csv`, file: finished.predictions }] : added;
  }

  /** A sample goes to the weights as well as to the readers: without its weights, the score would be biased. */
  function sampleEdits(): Edit[] {
    const [sample, [predictions]] = [madeBy("sample", "sample"), filesAt(placed.peek(), "sample/predictions")];
    if (!sample) return [];
    const disputed = filesAt(placed.peek(), "read/disputed");
    const edits = [without(...disputed), withFile("read/sample", sample), withFile("score/sample", sample)];
    if (!predictions || lent("predictions").length > 0) return edits;
    return [...edits, (work) => withTable(asTable(predictions, work), "predictions", predictions)(work)];
  }

  /** An earlier truth of the user's own stays in the list, unused. One that Agree made goes. */
  function truthEdits(): Edit[] {
    const [truth, agreement, old] = [madeBy("agree", "truth"), madeBy("agree", "agreement"), truthTable.peek()];
    if (!truth || !agreement) return [];
    const demoted = old?.role === "both" ? "predictions" : "unknown";
    const isMade = (source: Source): boolean => "file" in source && source.made === "truth";
    return [
      ({ tables }) => ({
        tables: tables
          .filter(({ source }) => !isMade(source))
          .map((table) => (table.source === old?.source ? { ...table, chosen: demoted } : table)),
      }),
      (work) => {
        const source = asTable(truth, work);
        return inTurn([withTable(source, "truth", truth), withFile("score/agreement", agreement, source)])(work);
      },
      ...placed
        .peek()
        .flatMap(({ place, source }) => (place && source.made === "truth" ? [withFile(place, truth)] : [])),
    ];
  }

  function hand(action: string, edits: Edit[], step: StepName | undefined): void {
    if (edits.length > 0) store.change(action, inTurn([...edits, () => (step ? { step } : {})]));
  }

  const outdated = latest(store, () => {
    const used = files([...placed.value, ...tables.value].map(({ source }) => source));
    const pairs = used.flatMap(({ name, file, made: kind = "" }) => {
      const step = MAKERS[kind];
      const now = step && madeBy(step, kind);
      return now ? [{ step, kind, name, file, now: now.file }] : [];
    });
    if (pairs.length === 0) return null;
    return async (): Promise<Outdated[]> => {
      const areSame = await Promise.all(pairs.map(({ file, now }) => haveSameBytes(file, now)));
      const differing = pairs.filter((_, at) => !areSame[at]).sort((a, b) => b.kind.localeCompare(a.kind));
      return STEPS.flatMap((step) => differing.find((one) => one.step === step) ?? []);
    };
  });

  const isOutdated = (step: Step): boolean => outdated.value.value?.some((one) => one.step === step) ?? false;

  return {
    /** At most one for each step. */
    outdated: computed(() => outdated.value.value ?? []),
    isComparing: computed(() => outdated.value.pending),
    /** For the report: the finished steps in their order, but for those that no longer describe what was scored. */
    stepDocuments: computed(() =>
      STEPS.flatMap((step) => (isOutdated(step) ? [] : (steps[step].outcome.value?.document ?? []))),
    ),

    /** Going to another step is no action, so Undo passes over it. */
    showStep: (step: StepName): void => store.change(null, { step }),

    /** Those that are there already are left out. A place for one file gets an offer for each. */
    offersFor(place: Place): Offer[] {
      const present = filesAt(placed.value, place).map(({ file }) => file);
      return (LENDERS[place] ?? []).flatMap((lender) => {
        const from = lender.includes("/") ? stepOf(lender as Place) : "score";
        // What Agree made is no reading.
        const isOwn = ({ made }: StudyFile): boolean => MAKERS[made ?? ""] === stepOf(place);
        const fresh = lent(lender).filter((one) => !present.includes(one.file) && !isOwn(one));
        present.push(...fresh.map(({ file }) => file));
        if (!PLACES[place].takesMany) return fresh.map((file) => ({ from, files: [file] }));
        return fresh.length > 0 ? [{ from, files: fresh }] : [];
      });
    },

    /** Puts copies of these files in a place, and shows its step. */
    copyTo(place: Place, given: StudyFile[]): void {
      const edits = given.map((file) => withFile(place, file));
      hand(`giving files to ${STEP_NAMES[stepOf(place)]}`, edits, stepOf(place));
    },

    /** Takes files from where they are to a place or, without one, to the tables that are scored. */
    moveTo(place: Place | undefined, given: StudyFile[]): void {
      const step = place ? stepOf(place) : "score";
      const edits = given.map((file): Edit =>
        place ? withFile(place, file) : (work) => withTable(asTable(file, work), null, file)(work),
      );
      hand(`giving files to ${STEP_NAMES[step]}`, [...edits, without(...given)], step);
    },

    removeFiles(gone: StudyFile[]): void {
      store.change(`removing ${gone.length === 1 ? gone[0]?.name : `${gone.length} files`}`, without(...gone));
    },

    /** Each hands on what its step now makes, and goes to `step` if one is given. */
    handSample: (step?: StepName): void => hand("handing on the sample", sampleEdits(), step),
    handTruth: (step?: StepName): void => hand("handing on the agreed truth", truthEdits(), step),

    /** They take the place of their earlier copies. Without a truth, Score is given the agreed one too. */
    handReadings(): void {
      const readings = filesAt(placed.peek(), "agree/readings");
      const earlier = filesAt(placed.peek(), "score/readings").filter((old) =>
        readings.some(({ name }) => name === old.name),
      );
      const copies = readings.map((file) => withFile("score/readings", file));
      hand(
        "handing on the readings",
        [without(...earlier), ...copies, ...(truthTable.peek() ? [] : truthEdits())],
        "score",
      );
    },

    handDisputed(): void {
      const disputed = madeBy("agree", "disputed");
      hand("handing on the disputed cases", disputed ? [withFile("read/disputed", disputed)] : [], "read");
    },

    /** It takes the place of the one that was added in this way before. */
    handSummary(summary: MadeFile): void {
      const earlier = filesAt(placed.peek(), "pool/sites").filter(({ made }) => made === summary.kind);
      hand("adding the site summary", [without(...earlier), withFile("pool/sites", fileOf(summary))], "pool");
    },
  };
}
