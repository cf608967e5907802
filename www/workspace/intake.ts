/** Sorts added files into images and models, saved work, and tables. One addition is one change of the work. */
import { batch, signal } from "@preact/signals";
import type { Room } from "../room/room";
import { takeFiles } from "../run/intake";
import type { Run } from "../run/run";
import type { Analysis } from "../state/analysis";
import type { ProtocolState } from "../state/protocol";
import type { Scorer } from "../state/scorer";
import { holdsTruth, isLikeTruth, type TableState } from "../state/tables";
import { formatCount, plural } from "../ui/format";
import type { AddedFile, NamedFile } from "../work/images";
import { openMarks } from "../work/marks";
import { STEP_NAMES, stepOf, type Place } from "../work/places";
import { valueAt } from "../work/settings";
import { byName, copyOf, freeName, haveSameBytes } from "../work/sources";
import { about } from "../work/errors";
import { until, type Store } from "../work/store";
import { edited, FROM_FILE, NO_WORK, type AddedTable, type Addition, type Edit, type Source } from "../work/work";
import { destinationOf, placeFile, placeOfFormat, stepAfter, type Destination } from "./routing";
import { isWorkspaceFile } from "./saved-workspace";
import type { Saving } from "./saving";
import type { Unsaved } from "./unsaved";

/** More than this at once is a wrong folder, not a comparison. */
const MOST_TABLES = 200;
/** Five years of daily exports. */
const MOST_EXPORTS = 2000;
/** A larger JSON file can only be a table. */
const MOST_SAVED_BYTES = 100e6;

/** What the user picked or dropped. */
export interface Found {
  files: AddedFile[];
  /** Paths that the browser could not open. */
  unreadable?: string[];
  /** Whether the browser may have passed over some names without a word, as Chromium's handles do. */
  filtered?: boolean;
  isExample?: boolean;
  /** The place that they were chosen for. Without one, each file goes where it seems to belong. */
  place?: Place | undefined;
  /** Whether they exist nowhere but in this page. */
  isUnsaved?: boolean;
}

async function areAllSaved(files: AddedFile[]): Promise<boolean> {
  for (const { file } of files) if (!(await file.slice(0, 256).text()).includes('"cxr-eval-')) return false;
  return true;
}

export function createIntake(
  store: Store,
  scorer: Scorer,
  state: ProtocolState & TableState & Analysis & Saving & Unsaved,
  run: Run,
  room: Room,
) {
  /** What is being read, in words. */
  const intakeStatus = signal("");
  const originals = new WeakMap<Source, File>();
  let queue = Promise.resolve();

  async function formatOf(file: Blob): Promise<string | undefined> {
    if (file.size > MOST_SAVED_BYTES || !(await file.slice(0, 64).text()).trimStart().startsWith("{")) return undefined;
    const text = await file.text();
    // A summary that was cut short must still reach the step that can say so.
    return (await scorer.ask("savedFormat", text)) ?? /"format"\s*:\s*"(cxr-eval-site-summary)"/.exec(text)?.[1];
  }

  /** Opens a protocol, an evaluation or case marks. It gives false for any other file. */
  async function openSaved(
    { name, file }: NamedFile,
    format: string,
    { apply, say, draft }: Addition,
  ): Promise<boolean> {
    const text = await file.text();
    if (format === "cxr-eval-protocol") {
      const protocol = await scorer.ask("openProtocol", name, text);
      // It is put in force as it is, so that it reruns the same analysis. Statements that it lacks stay.
      apply(({ settings }) => ({
        protocolChoice: FROM_FILE,
        protocolFile: { name, protocol },
        settings: settings.filter(({ path }) => path[0] === "report" && valueAt(protocol, path) === ""),
      }));
      say(`The settings of ${name} are now in force.`);
    } else if (format === "cxr-eval-evaluation") {
      // The worker that holds the cases must keep them until this evaluation is really on show.
      const { protocol } = (await scorer.apart((client) => client.ask("openEvaluation", name, text))).evaluation;
      apply(() => ({ opened: { name, text, protocol }, step: "score" }));
    } else if (format === "cxr-eval-marks") {
      const { edit, said } = await openMarks({ name, file }, draft().marks);
      apply(edit);
      say(said);
    } else if (format !== "cxr-eval-run-record") {
      return false;
    }
    return true;
  }

  /**
   * Whether a file corrects the table of its name. Two models' predictions often share a name, so those both stay,
   * unless the earlier file was refused, or has changed on disk (which makes it unreadable).
   */
  async function corrects({ source }: AddedTable): Promise<boolean> {
    const isRefused = state.failures.peek().some(({ without }) => without === source || !without);
    if (isRefused || state.tables.peek().find((table) => table.source === source)?.role !== "predictions") return true;
    return (originals.get(source) ?? new Blob())
      .slice(0, 1)
      .text()
      .then(
        () => false,
        () => true,
      );
  }

  async function takeTable(
    { name, file: copy }: NamedFile,
    file: File,
    { apply, say, draft }: Addition,
  ): Promise<Source | undefined> {
    const namesake = draft().tables.find(({ source }) => source.name === name);
    if (namesake && "file" in namesake.source && (await haveSameBytes(namesake.source.file, copy))) {
      return void say(`${name} is already here.`);
    }
    const isOld = namesake && store.work.peek().tables.includes(namesake);
    const earlier = isOld && (await corrects(namesake)) ? namesake : undefined;
    const source = { name: earlier ? name : freeName(name, draft().tables), file: copy };
    await scorer.use((client) => client.handle(source));
    originals.set(source, file);
    apply(({ tables }) => ({
      tables: [
        ...tables.filter((table) => table.source !== earlier?.source),
        { source, chosen: earlier?.chosen ?? null },
      ].sort(byName),
    }));
    const wasAnswered = store.work.peek().settings.some(({ owner }) => earlier && owner === earlier.source);
    if (earlier)
      say(
        `${name} took the place of the earlier file of that name${wasAnswered ? ", whose answers went with it" : ""}.`,
      );
    return source;
  }

  /** Says which new tables are of no use, and keeps one that looks like the truth from displacing it unasked. */
  async function checkRoles(added: Source[], { apply, draft }: Addition): Promise<void> {
    const guesses = await state.guessRoles(draft().tables);
    for (const { name } of added.filter((source) => guesses.get(source)?.together === "unknown")) {
      store.reportProblem(
        `${name}: it was not recognised as a table of truth or predictions, so it is not used. If it is one, choose its name in the list and say what it holds.`,
      );
    }
    const truth = state.selection.peek()?.truth;
    const guess = truth && guesses.get(truth);
    if (!guess || !isLikeTruth(guess) || holdsTruth(guess.together) || guess.together === "training") return;
    apply(({ tables }) => ({
      tables: tables.map((table) => (table.source === truth ? { ...table, chosen: "truth" } : table)),
    }));
  }

  /** Takes what is neither image nor model: saved files, the files of steps, and tables to score. */
  async function takeRest(rest: AddedFile[], { place, isUnsaved }: Found, addition: Addition) {
    const shown = addition.draft().step;
    const [added, formats, filled]: [Source[], string[], Map<Place | null, string>] = [[], [], new Map()];
    const most = (place ? stepOf(place) : shown) === "monitor" ? MOST_EXPORTS : MOST_TABLES;
    if (rest.length > most) {
      store.reportProblem(
        `${formatCount(rest.length)} of these files are not images, starting with ${rest[0]?.path}. Add at most ${formatCount(most)} tables at once.${most < MOST_EXPORTS ? " Under Study steps, Monitor takes more." : ""}`,
      );
      return { added, formats, hadTables: false };
    }
    const found: (string | undefined)[] = [];
    for (const { file } of rest) found.push(await formatOf(file).catch(() => undefined));
    const results = found.filter((format) => placeOfFormat(format, true) === "pool/sites");
    const isForPooling = shown === "pool" || results.length > 1;
    let hadTables = false;
    for (const [at, { path: name, file }] of rest.entries()) {
      try {
        const [format, own] = [found[at], placeOfFormat(found[at], isForPooling)];
        if (format && !own && (await openSaved({ name, file }, format, addition))) {
          formats.push(format);
          continue;
        }
        const copy = { name, file: await copyOf(file), isUnsaved };
        const given = own ?? place;
        const places: Destination = given ? [given] : await destinationOf(copy, shown, scorer);
        for (const one of places) await placeFile(one, copy, addition, filled);
        if (places.length > 0) continue;
        hadTables = true;
        const source = await takeTable(copy, file, addition);
        if (source) added.push(source);
      } catch (error) {
        store.reportProblem(about(name, error));
      }
    }
    const isScoring = addition.draft().tables.length > 0;
    const step = hadTables ? shown : stepAfter([...filled.keys()], shown, isScoring);
    if (step !== shown) addition.apply(() => ({ step }));
    const elsewhere = new Set([...filled.keys()].flatMap((one) => (one && stepOf(one) !== "read" ? stepOf(one) : [])));
    if (hadTables) elsewhere.add("score");
    elsewhere.delete(step);
    if (elsewhere.size > 0) {
      const names = new Intl.ListFormat("en-GB").format([...elsewhere].map((other) => STEP_NAMES[other]));
      addition.say(`${rest.length === 1 ? `${rest[0]?.path} is` : "Some of these files are"} now in ${names}.`);
    }
    return { added, formats, hadTables };
  }

  async function sort(found: Found): Promise<void> {
    const { files: given, unreadable = [], filtered, isExample = false } = found;
    await until(() => state.builtIn.value !== null, store.closed);
    const junk = new Set(
      await scorer.ask(
        "junkAmong",
        given.map(({ path }) => path),
      ),
    );
    const all = junk.size > 0 ? given.filter(({ path }) => !junk.has(path)) : given;
    const [edits, said]: [Edit[], string[]] = [[], []];
    let draft = store.work.peek();
    const { settings } = draft;
    const addition: Addition = {
      draft: () => draft,
      apply: (edit) => void (edits.push(edit), (draft = edited(draft, edit))),
      say: (text) => void said.push(text),
      refuse: store.reportProblem,
    };
    // A workspace comes first, so that the files beside it are added to it.
    const named = all.length <= MOST_TABLES ? all : all.filter(({ path }) => /workspace[^/]*$/i.test(path));
    const workspaces: AddedFile[] = [];
    for (const added of named) if (await isWorkspaceFile(added.file)) workspaces.push(added);
    const files = workspaces.length > 0 ? all.filter((added) => !workspaces.includes(added)) : all;
    for (const { path, file } of workspaces) {
      if (workspaces.length > 1) store.reportProblem(`${path} was not opened: add one workspace at a time.`);
      else
        await state
          .openWorkspace({ name: path, file }, addition)
          .catch((error: unknown) => store.reportProblem(about(path, error)));
    }
    // Synthetic and real cases never mix.
    if (isExample || (draft.isExample && files.length > 0 && !(await areAllSaved(files)))) {
      addition.apply((work) =>
        work.isExample
          ? {
              ...NO_WORK,
              protocolChoice: work.protocolChoice,
              protocolFile: work.protocolFile,
              step: work.step,
              isExample,
            }
          : { isExample },
      );
    }
    if (unreadable.length > 0) {
      const more = unreadable.length > 1 ? ` and ${formatCount(unreadable.length - 1)} more` : "";
      store.reportProblem(
        `${unreadable[0]}${more} could not be read. Check your right to open them, then add them with “Add a folder”.`,
      );
    }

    const before = edits.length;
    const rest = await room.take(await takeFiles(run, files, addition), addition);
    let showsCases = edits.length > before;
    const { added, formats, hadTables } = await takeRest(rest, found, addition);
    showsCases ||= hadTables;
    if (added.length > 0) await checkRoles(added, addition);
    showsCases ||=
      formats.includes("cxr-eval-protocol") && !formats.includes("cxr-eval-evaluation") && draft.tables.length > 0;
    if (showsCases) addition.apply(() => ({ opened: null }));
    if (filtered) {
      said.push(
        `The drop held ${plural(given.length, "file")}. This browser passes over unusual names, such as those with a colon; “Add a folder” takes them all.`,
      );
    }
    batch(() => {
      store.change(`adding ${all.length === 1 ? all[0]?.path : plural(all.length, "file")}`, (work) =>
        edits.reduce(edited, work),
      );
      store.news.value = [...new Set(said)].join(" ");
      if (workspaces.length === 1 && draft.settings !== settings) state.noteSaved("statements");
    });
  }

  return {
    intakeStatus,

    /** Additions are handled one after another, in the order that they were made. It never rejects. */
    addFiles(found: Found | Promise<Found>): Promise<void> {
      const earlier = queue;
      queue = store.whilePending(async () => {
        await earlier;
        store.problems.value = [];
        intakeStatus.value = "Reading files…";
        await Promise.resolve(found).then(sort).catch(store.reportProblem);
        intakeStatus.value = "";
      });
      return queue;
    },
  };
}
