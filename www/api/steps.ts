import * as bindings from "../generated/study/study.js";
import { bytesOf, textOf, type NamedFile } from "./file.js";
import { refuseUnknown } from "./refusal.js";
import { protocolOf, withModule, type ProtocolChoice } from "./score.js";

/** What a step found. Only `made`, `guesses` and `remarks` can hold ids or names. */
export interface StepResult extends Pick<bindings.StepOutcome, "document" | "guesses" | "remarks" | "alarm"> {
  /** The results as the command line writes them. */
  files: Record<"results_csv" | "json" | "text" | "markdown", string>;
  /** The files made for the next step, by kind, such as `sample`, `truth` and `disputed`. */
  made: Record<string, NamedFile & { content: string }>;
}

type Slots = Partial<Record<bindings.Slot, NamedFile | NamedFile[]>>;

function resultOf({ outcome, text, markdown }: bindings.StepView): StepResult {
  const { document, guesses, remarks, alarm, results_csv, json } = outcome;
  const made = Object.fromEntries(outcome.files.map(({ kind, name, text }) => [kind, { name, content: text }]));
  return { document, guesses, remarks, alarm, made, files: { results_csv, json, text, markdown } };
}

function step<Files extends Slots>(name: bindings.Step, slots: (keyof Files & bindings.Slot)[]) {
  return (request: Files & ProtocolChoice): Promise<StepResult> =>
    withModule(() => {
      const known: string[] = [...slots, "protocol", "settings"];
      refuseUnknown(Object.fromEntries(Object.entries(request).filter(([key]) => !known.includes(key))));
      const given = slots.flatMap((slot) => [(request as Slots)[slot] ?? []].flat().map((file) => ({ slot, file })));
      const contents = given.map(({ file }) => bytesOf(file));
      const names = given.map(({ slot, file }) => ({ slot, name: file.name }));
      return resultOf(bindings.runStep(name, names, contents, protocolOf(request)));
    });
}

/** Chooses whom to read. `truth` is a cheap label, if there is one. */
export const sample = /* @__PURE__ */ step<{ predictions: NamedFile; truth?: NamedFile; image_index?: NamedFile }>(
  "sample",
  ["predictions", "truth", "image_index"],
);

/** Agreement among readers, the truth that they make, and the cases that they dispute. */
export const agree = /* @__PURE__ */ step<{ readings: NamedFile[]; adjudication?: NamedFile }>("agree", [
  "readings",
  "adjudication",
]);

/** The multi-reader multi-case analysis of two or more arms. */
export const readers = /* @__PURE__ */ step<{ truth: NamedFile; readings: NamedFile[] }>("readers", [
  "truth",
  "readings",
]);

/** A model over time, with or without truth. */
export const monitor = /* @__PURE__ */ step<{ predictions: NamedFile[]; truth?: NamedFile; image_index?: NamedFile }>(
  "monitor",
  ["predictions", "truth", "image_index"],
);

/** Pools site summaries, saved evaluations and tables of published sites. */
export const pool = /* @__PURE__ */ step<{ sites: NamedFile[] }>("pool", ["sites"]);

/** What a site sends to be pooled, as `made.site_summary`, from a saved evaluation. */
export function siteSummary(request: { evaluation: NamedFile } & ProtocolChoice): Promise<StepResult> {
  return withModule(() => {
    const { evaluation, protocol, settings, ...rest } = request;
    refuseUnknown(rest);
    return resultOf(bindings.siteSummary(textOf(evaluation), protocolOf({ protocol, settings })));
  });
}
