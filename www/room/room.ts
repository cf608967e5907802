/** The reading room's state. It lies outside the work, so that a reader's Undo can never bring a score on screen. */
import { batch, computed, signal } from "@preact/signals";
import type { Answers, OpenWorklist, Scale } from "../generated/run/run.js";
import type { Clients } from "../run/client";
import { plural } from "../ui/format";
import type { AddedFile, NamedFile } from "../work/images";
import { about } from "../work/errors";
import { type Store } from "../work/store";
import type { Addition } from "../work/work";
import { filmsOf } from "./case-films";
import { createSitting, type Sitting } from "./sitting";
import { nameOf } from "./words";

/** Among more files than this, only those named as JSON or CSV are looked into. */
const MOST_LOOKED_INTO = 200;
/** No file of answers is larger. */
const MOST_ANSWERS_BYTES = 64e6;

/** A file of one reader's answers to the open worklist. */
export interface SavedAnswers {
  added: AddedFile;
  answers: Answers;
}

/** What a coordinator has typed, which serves for the next worklist too. */
export interface Draft {
  title: string;
  /** One on each line. Until some are typed, those known to the page are offered. */
  findings: string | null;
  scale: Scale;
  instructions: string;
}

type Messages = Pick<Addition, "say" | "refuse">;

export type Room = ReturnType<typeof createRoom>;

export const readerKey = (name: string): string => name.toLowerCase().replace(/\s/g, "");

/** Whether `later` went on from `earlier`, or is the same. A changed answer takes more time on that film. */
function continues(later: Answers, earlier: Answers): boolean {
  const holds = ({ seconds, answers }: Answers["cases"][number], at: number): boolean => {
    const now = later.cases[at];
    const isKept = answers.every((answer, finding) => !answer || answer === now?.answers[finding]);
    return now !== undefined && (isKept ? now.seconds >= seconds : now.seconds > seconds);
  };
  const isEmpty = (at: number): boolean => !earlier.cases[at]?.answers.some(Boolean);
  return (
    readerKey(later.reader) === readerKey(earlier.reader) &&
    earlier.cases.every((one, at) => isEmpty(at) || holds(one, at))
  );
}

async function isWorklist({ file }: AddedFile): Promise<boolean> {
  const head = await file.slice(0, 256).text().catch(String);
  return /"format"\s*:\s*"cxr-eval-worklist"/.test(head);
}

export function createRoom(store: Store, clients: Clients) {
  const images = store.part("images");
  /** Every worklist that was added since the room opened. */
  const worklists = signal<readonly OpenWorklist[]>([]);
  const opened = signal<OpenWorklist | null>(null);
  const savedAnswers = signal<readonly SavedAnswers[]>([]);
  /** The files that came while the room was open. They could unblind, so the page gets them when the reader leaves. */
  const held = signal<readonly AddedFile[]>([]);
  const sitting = signal<Sitting | null>(null);
  const films = computed(() => filmsOf(opened.value?.worklist.cases ?? [], images.value));
  const unsavedCount = computed(() => sitting.value?.unsavedCount.value ?? 0);
  const likely = (files: readonly AddedFile[]): readonly AddedFile[] =>
    files.length > MOST_LOOKED_INTO ? files.filter(({ path }) => /\.(json|csv)$/i.test(path)) : files;

  /** Keeps a file of answers, unless one that is here holds all that it does. Those that it goes on from make way. */
  function keep(found: SavedAnswers, say: Messages["say"]): void {
    const fuller = savedAnswers.peek().find(({ answers }) => continues(answers, found.answers));
    const passed = fuller ? [found] : savedAnswers.peek().filter(({ answers }) => continues(found.answers, answers));
    for (const { added } of passed)
      say(`${added.path} is not needed: ${(fuller ?? found).added.path} holds the same answers, or later ones.`);
    savedAnswers.value = [...savedAnswers.peek(), found].filter((one) => !passed.includes(one));
    held.value = held.peek().filter((added) => !passed.some((one) => one.added === added));
  }

  async function findAnswers(files: readonly AddedFile[], { worklist }: OpenWorklist, messages: Messages) {
    for (const added of likely(files).filter(({ file }) => file.size <= MOST_ANSWERS_BYTES)) {
      try {
        const answers = await clients.files.ask("openAnswers", [added.path, added.file, worklist]);
        if (answers) keep({ added, answers }, messages.say);
      } catch (error) {
        messages.refuse(about(added.path, error));
      }
    }
  }

  async function choose(chosen: OpenWorklist, messages: Messages): Promise<void> {
    batch(() => {
      sitting.value = null;
      savedAnswers.value = [];
      opened.value = chosen;
    });
    await findAnswers(held.peek(), chosen, messages);
  }

  async function add({ name, file }: NamedFile): Promise<OpenWorklist> {
    const found = await clients.files.ask("openWorklist", [name, file]);
    const known = worklists.peek().find(({ digest }) => digest === found.digest);
    if (!known) worklists.value = [...worklists.peek(), found];
    return known ?? found;
  }

  const inPage: Messages = { say: (text) => (store.news.value = text), refuse: store.reportProblem };
  function clearMessages(): void {
    store.problems.value = [];
    store.news.value = "";
  }

  return {
    draft: signal<Draft>({ title: "", findings: null, scale: "yes-no", instructions: "" }),
    isOpen: computed(() => opened.value !== null),
    worklists,
    opened,
    savedAnswers,
    sitting,
    films,
    unsavedCount,
    /** How many of the held files are no answers to this worklist. */
    heldCount: computed(() => held.value.length - savedAnswers.value.length),

    /** Opens the worklists among `files`, and gives the files that the rest of the page may have now. */
    async take(files: AddedFile[], messages: Messages): Promise<AddedFile[]> {
      const [lists, found]: [AddedFile[], OpenWorklist[]] = [[], []];
      for (const added of likely(files)) if (await isWorklist(added)) lists.push(added);
      for (const { path, file } of lists) {
        await add({ name: path, file }).then(
          (one) => found.push(one),
          (error: unknown) => messages.refuse(about(path, error)),
        );
      }
      const [others, present] = [files.filter((added) => !lists.includes(added)), opened.peek()];
      let chosen = present && (found.length === 0 || found.includes(present)) ? present : found[0];
      if (!chosen) {
        // Whoever brought a worklist that cannot be opened may be a reader all the same.
        if (lists.length === 0 || others.length === 0) return others;
        messages.say(`The ${plural(others.length, "table")} beside it could unblind a reader, and stayed shut.`);
        return [];
      }
      if (present && chosen !== present && unsavedCount.peek() > 0) {
        messages.refuse(`${lists[0]?.path} is another worklist. Save your answers first, then add it again.`);
        chosen = present;
      }
      held.value = [...held.peek(), ...others];
      await (chosen === present ? findAnswers(others, chosen, messages) : choose(chosen, messages));
      return [];
    },

    /** Opens a worklist that was made in this page. */
    async open(file: NamedFile): Promise<void> {
      clearMessages();
      await choose(await add(file), inPage);
    },

    /** Turns to another of the added worklists. */
    async turnTo(digest: string): Promise<void> {
      const chosen = worklists.peek().find((one) => one.digest === digest);
      clearMessages();
      if (chosen) await choose(chosen, inPage);
    },

    /** Starts a sitting, from nothing or from earlier answers. */
    async begin(reader: string, earlier?: Answers): Promise<void> {
      const worklist = opened.peek()?.worklist;
      if (!worklist) return;
      const order = await clients.files.ask("readingOrder", [worklist, reader]);
      const blank = { seconds: 0, answers: worklist.findings.map(() => "") };
      const start = earlier ?? { reader, cases: worklist.cases.map(() => blank) };
      if (opened.peek()?.worklist !== worklist) return;
      clearMessages();
      sitting.value = createSitting(worklist, start, [...order], films);
    },

    /** Gives the answers so far to `download`, and counts them as saved. */
    async save(download: (name: string, file: Blob) => void): Promise<void> {
      const present = sitting.peek();
      if (!present) return;
      const { worklist, reader } = present;
      const [answers, noteSaved] = present.snapshot();
      const path = nameOf(["answers", worklist.title, worklist.arm, reader], "csv");
      const file = new File([await clients.files.ask("saveAnswers", [worklist, answers])], path);
      download(path, file);
      const added = { path, file };
      const earlier = savedAnswers.peek().filter((one) => readerKey(one.answers.reader) === readerKey(reader));
      batch(() => {
        noteSaved();
        savedAnswers.value = [...savedAnswers.peek().filter((one) => !earlier.includes(one)), { added, answers }];
        held.value = [...held.peek().filter((one) => !earlier.some((old) => old.added === one)), added];
      });
    },

    /** Goes back to the room's door. Answers that were not saved are lost. */
    endSitting(): void {
      clearMessages();
      sitting.value = null;
    },

    /** Closes the room, and gives the files that were held back, with the answers that were saved in it. */
    leave(): AddedFile[] {
      const files = [...held.peek()];
      batch(() => {
        clearMessages();
        sitting.value = opened.value = null;
        worklists.value = savedAnswers.value = held.value = [];
      });
      return files;
    },
  };
}
