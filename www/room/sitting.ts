/** One reader at one worklist: where they are, what they have said, and for how long they looked. */
import { batch, computed, signal, type ReadonlySignal } from "@preact/signals";
import type { Answers, Worklist } from "../generated/run/run.js";
import type { CaseFilms } from "./case-films";

/** A longer time without a key or a move of the pointer counts as this much: the reader has gone away. */
const LONGEST_STILL_MS = 300_000;

/** A case, by its place in the worklist, and the finding that the next key answers. */
interface Cursor {
  place: number;
  finding: number;
}

/** An answer, with what it replaced. */
interface Step extends Cursor {
  before: readonly string[];
  /** Completes "Film 3: ". */
  words: string;
}

export type Sitting = ReturnType<typeof createSitting>;

/** The findings that are asked of a case, by their places. */
export function askedOf({ findings, cases }: Worklist, place: number): number[] {
  return findings.flatMap((finding, at) => (cases[place]?.asked?.includes(finding) === false ? [] : [at]));
}

/** Whether a case has all its answers. */
export function isAnswered(worklist: Worklist, place: number, answers: readonly string[] = []): boolean {
  return answers.filter(Boolean).length >= (worklist.cases[place]?.asked ?? worklist.findings).length;
}

/** `order` is the reader's own, and `start` what they had said before. */
export function createSitting(
  worklist: Worklist,
  start: Answers,
  order: readonly number[],
  films: ReadonlySignal<CaseFilms[]>,
) {
  const answers = signal<readonly (readonly string[])[]>(start.cases.map(({ answers }) => answers));
  const saved = signal(answers.peek());
  const seconds = start.cases.map(({ seconds }) => seconds);
  const steps = signal<readonly Step[]>([]);
  /** What the last key did, for the eye and for screen readers. */
  const said = signal("");
  /** The cases that can be shown, in the reader's order. */
  const queue = computed(() => order.filter((place) => !films.value[place]?.lack));
  const isRead = (place: number): boolean => isAnswered(worklist, place, answers.value[place]);
  const numberOf = (place: number): number => queue.value.indexOf(place) + 1;

  /** The unread cases after one, going round to those that were skipped. */
  function unreadAfter(place: number | undefined): number[] {
    const at = place === undefined ? 0 : numberOf(place);
    return [...queue.value.slice(at), ...queue.value.slice(0, at)].filter((one) => one !== place && !isRead(one));
  }

  function cursorAt(place: number | undefined): Cursor | null {
    if (place === undefined) return null;
    const asked = askedOf(worklist, place);
    return { place, finding: asked.find((finding) => !answers.peek()[place]?.[finding]) ?? asked[0] ?? 0 };
  }

  /** Null past the last film. */
  const cursor = signal(cursorAt(unreadAfter(undefined)[0]));

  let watching: { place: number; since: number } | undefined;
  function keepTime(place: number | undefined): void {
    const now = performance.now();
    if (watching) {
      const spent = Math.min(now - watching.since, LONGEST_STILL_MS) / 1000;
      seconds[watching.place] = (seconds[watching.place] ?? 0) + spent;
    }
    watching = place === undefined ? undefined : { place, since: now };
  }

  /** Answers some findings of the case at the cursor, and moves on to what is open. */
  function give(answer: string, isMeant: (finding: number, earlier: string | undefined) => boolean): void {
    const at = cursor.peek();
    if (!at) return;
    const { place } = at;
    const [asked, before] = [askedOf(worklist, place), answers.peek()[place] ?? []];
    const meant = asked.filter((finding) => isMeant(finding, before[finding]));
    if (meant[0] === undefined) return;
    const after = before.map((earlier, finding) => (meant.includes(finding) ? answer : earlier));
    const words = `${meant.length > 1 ? `${meant.length} findings` : worklist.findings[meant[0]]}, ${answer}`;
    const open = asked.filter((finding) => !after[finding]);
    const finding = open.find((one) => one > at.finding) ?? open[0];
    batch(() => {
      answers.value = answers.peek().with(place, after);
      steps.value = [...steps.peek(), { ...at, before, words }];
      said.value = `Film ${numberOf(place)}: ${words}.`;
      cursor.value = finding === undefined ? cursorAt(unreadAfter(place)[0]) : { place, finding };
    });
  }

  return {
    worklist,
    reader: start.reader,
    films,
    answers: answers as ReadonlySignal<readonly (readonly string[])[]>,
    cursor: cursor as ReadonlySignal<Cursor | null>,
    said: said as ReadonlySignal<string>,
    queue,
    numberOf,
    unreadAfter,
    readCount: computed(() => order.filter(isRead).length),
    /** The cases whose answers differ from the last file. */
    unsavedCount: computed(
      () => answers.value.filter((row, at) => row !== saved.value[at] && `${row}` !== `${saved.value[at]}`).length,
    ),
    /** The case that Undo would go back to. */
    lastAnswered: computed(() => steps.value.at(-1)?.place),

    /** Says which case's film is on show from now, if any. */
    keepTime,
    /** Says that the reader is still there. */
    stir: (): void => keepTime(watching?.place),

    /** Answers the finding at the cursor. */
    answer: (answer: string): void => give(answer, (finding) => finding === cursor.peek()?.finding),
    /** Answers the findings that are still open. */
    answerRest: (answer: string): void => give(answer, (_, earlier) => !earlier),
    /** Answers every finding of the film. */
    answerAll: (answer: string): void => give(answer, () => true),

    undo(): void {
      const step = steps.peek().at(-1);
      if (!step) return;
      batch(() => {
        steps.value = steps.peek().slice(0, -1);
        answers.value = answers.peek().with(step.place, step.before);
        said.value = `Undid film ${numberOf(step.place)}: ${step.words}.`;
        cursor.value = { place: step.place, finding: step.finding };
      });
    },

    /** Goes to a neighbouring film, answered or not. After the last comes the summary. */
    step(by: 1 | -1): void {
      const [at, all] = [cursor.peek(), queue.peek()];
      cursor.value = cursorAt(all[Math.max(0, (at ? all.indexOf(at.place) : all.length) + by)]);
    },

    goToUnread(): void {
      cursor.value = cursorAt(unreadAfter(undefined)[0]);
    },

    /** Puts the cursor on a finding of the film on show. */
    pointAt(finding: number | undefined): void {
      const at = cursor.peek();
      if (at && finding !== undefined) cursor.value = { ...at, finding };
    },

    /** The answers as they are now, and a call that records that a file holds just those. */
    snapshot(): [Answers, () => void] {
      keepTime(watching?.place);
      const now = answers.peek();
      const cases = now.map((row, at) => ({ seconds: Math.round(10 * (seconds[at] ?? 0)) / 10, answers: [...row] }));
      return [{ reader: start.reader, cases }, () => (saved.value = now)];
    },
  };
}
