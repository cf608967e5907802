import initialise, * as bindings from "../generated/study/study.js";
import { builtIn, bytesOf, textOf, type NamedFile } from "./file.js";
import { refuseUnknown } from "./refusal.js";
import type { ModelRun } from "./run.js";
import { moduleAt } from "./wasm.js";

export const withModule = /* @__PURE__ */ moduleAt(
  new URL("../generated/study/study_bg.wasm", import.meta.url),
  initialise,
);

/** Any part of a protocol, to any depth. Lists are replaced whole. */
export type Settings<T = bindings.Protocol> = T extends unknown[]
  ? T
  : T extends object
    ? { [K in keyof T]?: Settings<T[K]> }
    : T;

export interface ProtocolChoice {
  /** The name of a built-in protocol, or a saved one. The default is `clinical`. */
  protocol?: string | NamedFile;
  /** Changes to that protocol. */
  settings?: Settings;
}

export interface ScoreRequest extends ProtocolChoice {
  truth: NamedFile;
  /**
   * Prediction files and finished runs. Several are compared, and files of one name are called after the folders in
   * their `name`. With `settings.comparison.submissions`, one that is refused is listed and stops no other.
   */
  predictions: (NamedFile | ModelRun)[];
  /** The training table, to check for leakage. */
  training?: NamedFile;
  /** What `sample` made: only its cases are scored, each with its weight. */
  sample?: NamedFile;
  /** Readers to set the models against. */
  readings?: NamedFile[];
  /** The JSON of the `agree` that made the truth, for the report to state. */
  agreement?: NamedFile;
  /** Whether to make the table of thresholds too. */
  thresholds?: boolean;
}

export interface Scored extends bindings.EvaluationView {
  /** What was guessed in reading the tables. Show these. */
  guesses: bindings.Guess[];
  /** Why each submission that is left out was refused, in full. These may quote ids. */
  refused: string[];
  /** Every row that was not scored, with its id and the reason. */
  left_out: bindings.LeftOutRow[];
  /** The evaluation as the command line writes it. */
  files: Record<"results_csv" | "comparisons_csv" | "json" | "text" | "markdown", string>;
  /** The protocol as a file, with what it chose or fitted locked in as numbers. */
  protocol: string;
  /** If asked for: what each threshold would find, clear and flag, as CSV. */
  thresholds?: string;
}

/** Joins predictions to the truth and evaluates them, with intervals. */
export function score(request: ScoreRequest): Promise<Scored> {
  return withModule((own) => {
    const { truth, predictions, training, sample, readings, agreement, protocol, settings, thresholds, ...rest } =
      request;
    refuseUnknown(rest);
    const scorer = own(new bindings.Scorer());
    const add = (file: NamedFile): number => {
      const bytes = bytesOf(file);
      return scorer.add(file.name, bytes);
    };
    const addRun = ({ name, raw, raw_kind: kind, exclusive }: ModelRun): bindings.PredictionSelection => ({
      table: add({ name: `${name}.csv`, content: raw }),
      stated: { kind, exclusive },
    });
    const chosen = protocolOf({ protocol, settings });
    const unread: string[] = [];
    const addPredictions = (source: NamedFile | ModelRun): bindings.PredictionSelection[] => {
      try {
        return [isRun(source) ? addRun(source) : { table: add(source) }];
      } catch (error) {
        // Only a refusal of the file's content names the file.
        if (!chosen.comparison.submissions || (error as Partial<bindings.ScoringError>).file !== source.name)
          throw error;
        unread.push(source.name);
        return [];
      }
    };
    // An evaluation has room for one account of a run, which must not be taken for that of another.
    const [run, otherRun] = predictions.filter(isRun);
    const selection: bindings.TableSelection = {
      truth: add(truth),
      predictions: predictions.flatMap(addPredictions),
      unread,
      training: training ? add(training) : null,
      image_index: run ? add({ name: "The images", content: run.index }) : null,
      sample: sample ? add(sample) : null,
      readings: readings?.map(add),
      agreement: agreement && { name: agreement.name, text: textOf(agreement) },
      run: run && !otherRun ? recordOf(run) : null,
    };

    const { guesses, refused } = scorer.join(selection, chosen);
    const view = scorer.evaluate(true);
    const forms = ["results_csv", "comparisons_csv", "json", "text", "markdown"] as const;
    const files = Object.fromEntries(forms.map((form) => [form, scorer.export(form)])) as Scored["files"];
    return {
      ...view,
      guesses,
      refused,
      left_out: scorer.leftOut(),
      files,
      protocol: bindings.saveProtocol(scorer.lockedProtocol()),
      ...(thresholds && { thresholds: scorer.thresholdTable() }),
    };
  });
}

function isRun(source: NamedFile | ModelRun): source is ModelRun {
  return source instanceof Object && "raw_kind" in source;
}

function recordOf({ model_sha256, recipe, description, warnings }: ModelRun): bindings.RunRecord {
  return { model_sha256, recipe, description, warnings };
}

export function protocolOf({ protocol = "clinical", settings = {} }: ProtocolChoice): bindings.Protocol {
  // JSON drops what is undefined. It would make null of NaN, which must be refused and not taken for "unset".
  const patch: unknown = JSON.parse(
    JSON.stringify(settings, (_, value: unknown) =>
      typeof value === "number" && !Number.isFinite(value) ? String(value) : value,
    ),
  );
  return bindings.patchProtocol(openProtocol(protocol), patch);
}

function openProtocol(protocol: string | NamedFile): bindings.Protocol {
  if (typeof protocol === "string") return builtIn("protocol", bindings.builtInProtocols(), protocol);
  const text = textOf(protocol);
  return bindings.openProtocol(protocol.name, text);
}
