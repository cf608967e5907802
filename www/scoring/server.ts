/**
 * What a scoring worker does with its messages. It starts with the small scoring module, and asks for the study module
 * when a call first needs it. Calls are answered in the order that they come.
 */
import * as score from "../generated/score/score.js";
import * as study from "../generated/study/study.js";
import type { Reply, Request } from "./messages";

type Callable = Record<string, (...values: unknown[]) => unknown>;

export interface Surroundings {
  read(file: Blob): Uint8Array;
  reply(reply: Reply): void;
  /** The study module must come as a later message. */
  askForStudy(): void;
}

/** The calls that make a `Scorer` what it is: those about its tables, and those since it last began a study. */
const OF_TABLES = ["add", "addImageFolders", "remove"];
const OF_STUDY = ["join", "evaluate", "annotate"];

class NeedsStudy extends Error {}

export function createServer({ read, reply, askForStudy }: Surroundings) {
  let scorer: score.Scorer | study.Scorer | undefined;
  let studyModule: "absent" | "coming" | "here" = "absent";
  let history: Request[] = [];
  const waiting: Request[] = [];

  const withBytes = (value: unknown): unknown =>
    value instanceof Blob ? read(value) : Array.isArray(value) ? value.map(withBytes) : value;
  const call = (owner: unknown, { method, values }: Request): unknown =>
    (owner as Callable)[method]?.(...values.map(withBytes));

  function needStudy(): void {
    if (studyModule !== "here") throw new NeedsStudy();
  }

  /** Brings a `Scorer` of the study module to where the other is, so that every handle stays good. */
  function changeScorer(): void {
    needStudy();
    scorer?.free();
    scorer = new study.Scorer();
    try {
      for (const request of history) call(scorer, request);
    } catch (cause) {
      throw new WebAssembly.RuntimeError(`A table has changed since it was read: ${String(cause)}`);
    }
  }

  function callScorer(request: Request): unknown {
    const { method } = request;
    // A join drops the study before it, also if it fails.
    if (method === "join") history = history.filter((earlier) => OF_TABLES.includes(earlier.method));
    try {
      const value = call(scorer, request);
      const keeps = scorer instanceof score.Scorer && [...OF_TABLES, ...OF_STUDY].includes(method);
      if (keeps) history = [...history.filter((one) => method !== "annotate" || one.method !== method), request];
      return value;
    } catch (error) {
      if (!(error as Partial<score.ScoringError>).needs_study) throw error;
      changeScorer();
      return call(scorer, request);
    }
  }

  function answer(request: Request): Reply | undefined {
    try {
      if (scorer && request.method in scorer) return { kind: "value", value: callScorer(request) };
      if (!(request.method in score)) needStudy();
      return { kind: "value", value: call(request.method in score ? score : study, request) };
    } catch (error) {
      if (error instanceof NeedsStudy) return undefined;
      if (error instanceof DOMException) return { kind: "unreadable" };
      // After a trap or a lack of memory the module's state is unsound.
      const fatal = error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
      return fatal ? { kind: "trapped" } : { kind: "refused", error };
    }
  }

  return (message: WebAssembly.Module | Request): void => {
    if (!(message instanceof WebAssembly.Module)) {
      waiting.push(message);
    } else if (scorer) {
      study.initSync({ module: message });
      studyModule = "here";
    } else {
      score.initSync({ module: message });
      scorer = new score.Scorer();
    }
    for (let next; studyModule !== "coming" && (next = waiting[0]);) {
      const answered = answer(next);
      if (answered) {
        waiting.shift();
        reply(answered);
      } else {
        studyModule = "coming";
        askForStudy();
      }
    }
  };
}
