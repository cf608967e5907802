/**
 * The file of "Save workspace": JSON whose `content` is gzipped, perhaps encrypted, and in base64. Unpacked, that is the
 * length of `Contents` in 12 digits, those as JSON, and the files that they refer to. docs/workspace.md describes it.
 */
import { isRecord } from "../api/record";
import type { RecipeOutput } from "../generated/run/run.js";
import type { ReportPlan, TableRole } from "../generated/score/score.js";
import type { Clients } from "../run/client";
import type { Scorer } from "../state/scorer";
import { formatBytes } from "../ui/format";
import { mapInTurns } from "../ui/turns";
import { FileError } from "../work/errors";
import type { NamedFile } from "../work/images";
import { readMarks, savedMarks, type Mark } from "../work/marks";
import { PLACES, STEP_NAMES, type Place as StepPlace, type StepName } from "../work/places";
import { checkFields, readSaved } from "../work/saved";
import { passphraseKey, randomBytes, seal, unseal } from "../work/sealing";
import type { Setting } from "../work/settings";
import { NO_WORK, type FinishedRun, type Source, type Work } from "../work/work";

const KIND = { format: "cxr-eval-workspace", version: 1, what: "workspace", button: "Save workspace" };
const NOTICE = "This file holds patient data: whole tables, with their identifiers. It holds no image and no model.";
const METHOD = "PBKDF2-HMAC-SHA-256, AES-256-GCM";
/** OWASP's figure for PBKDF2 with SHA-256. A file may ask for more, up to what still opens within a minute. */
const [ITERATIONS, MOST_ITERATIONS] = [600_000, 20_000_000];
/** Browsers hold no longer text. */
const MOST_BYTES = 500e6;
const MOST_UNPACKED_BYTES = 2e9;
/** A multiple of both 3 and 4, so that pieces of base64 can be joined. */
const PIECE = 12 << 12;

/** Where a file lies after the contents. */
type Place = [start: number, end: number];
type Placed<T> = { [K in keyof T]: NonNullable<T[K]> extends Blob ? Place : T[K] };

/** A part that a later version adds needs a default, for files that lack it. */
interface Contents {
  tables: {
    name: string;
    file?: Place;
    paths?: readonly string[];
    lines?: Place;
    made?: string | undefined;
    chosen: TableRole | null;
  }[];
  /** `about` is a table's place in `tables`. */
  steps?: {
    shown: StepName;
    files: { place: StepPlace | null; name: string; file: Place; made?: string | undefined; about?: number }[];
  };
  protocol: { choice: string; file: { name: string; text: string } | null };
  /** `owner` is a file's place in `tables` followed by the files of `steps`, or the run. */
  settings: (Omit<Setting, "owner"> & { owner?: number | "run" })[];
  evaluation: { name: string; text: string; report: ReportPlan } | null;
  recipe: { choice: string; custom: { text: string; notes: string[] } | null; output: RecipeOutput };
  embeddings: Placed<NamedFile> | null;
  reference: Placed<NamedFile> | null;
  run: Placed<FinishedRun> | null;
  partial_runs: Place[];
  marks: Mark[];
  example: boolean;
}

/** Protocols, evaluations and recipes are held in their own saved forms, which Rust checks and migrates. */
interface Readers {
  scorer: Scorer;
  clients: Clients;
}

const starts = (length: number): number[] => Array.from({ length: Math.ceil(length / PIECE) }, (_, at) => at * PIECE);

async function toBase64(bytes: Uint8Array): Promise<string[]> {
  return mapInTurns(starts(bytes.length), (start) =>
    btoa(String.fromCharCode(...bytes.subarray(start, start + PIECE))),
  );
}

async function fromBase64(text: unknown): Promise<Uint8Array<ArrayBuffer>> {
  if (typeof text !== "string") throw new TypeError();
  const piece = (start: number): Uint8Array<ArrayBuffer> =>
    Uint8Array.from(atob(text.slice(start, start + PIECE)), (byte) => byte.charCodeAt(0));
  return new Uint8Array(await new Blob(await mapInTurns(starts(text.length), piece)).arrayBuffer());
}

export async function isWorkspaceFile(file: Blob): Promise<boolean> {
  const start = await file
    .slice(0, 128)
    .text()
    .catch(() => "");
  return /^\s*\{\s*"format"\s*:\s*"cxr-eval-workspace"/.test(start);
}

async function pack(work: Work, { scorer }: Readers): Promise<Blob> {
  let end = 0;
  const places = new Map<Blob, Place>();
  const place = (file: Blob): Place => {
    if (!places.has(file)) places.set(file, [end, (end += file.size)]);
    return places.get(file) as Place;
  };
  const placed = <T extends object>(value: T): Placed<T> =>
    Object.fromEntries(
      Object.entries(value).map(([key, field]) => [key, field instanceof Blob ? place(field) : field]),
    ) as Placed<T>;
  const owners = new Map<unknown, number | "run">(
    [...work.tables, ...work.placed].map(({ source }, at) => [source, at]),
  );
  const { protocolFile, opened, customRecipe, savedRun, partial } = work;
  if (savedRun) owners.set(savedRun, "run");
  const contents: Contents = {
    tables: work.tables.map(({ source, chosen }) => ({ ...(placed(source) as { name: string }), chosen })),
    steps: {
      shown: work.step,
      files: work.placed.map(({ place: where, source: { name, file, made }, about }) => ({
        place: where,
        name,
        file: place(file),
        made,
        ...(about && { about: owners.get(about) as number }),
      })),
    },
    protocol: {
      choice: work.protocolChoice,
      file: protocolFile && { name: protocolFile.name, text: await scorer.ask("saveProtocol", protocolFile.protocol) },
    },
    settings: work.settings
      .filter(({ owner }) => !owner || owners.has(owner))
      .map((setting) => ({ ...setting, owner: owners.get(setting.owner) })),
    evaluation: opened && { name: opened.name, text: opened.text, report: opened.protocol.report },
    recipe: {
      choice: work.chosenRecipe,
      // A recipe that is being edited may not be valid, and must not keep the rest from being saved.
      custom: customRecipe && { text: JSON.stringify(customRecipe.recipe), notes: customRecipe.notes },
      output: work.output,
    },
    embeddings: work.embeddings && placed(work.embeddings),
    reference: work.reference && placed(work.reference),
    run: savedRun && placed(savedRun),
    partial_runs: [...work.savedLines, ...(partial ? [partial.file] : [])].map(place),
    marks: [...work.marks.values()],
    example: work.isExample,
  };
  const line = JSON.stringify(contents);
  return new Blob([`${String(new Blob([line]).size).padStart(12, "0")}${line}`, ...places.keys()]);
}

async function unpack(
  name: string,
  packed: Blob,
  { scorer, clients }: Readers,
  refuse: (error: unknown) => void,
): Promise<Work> {
  const end = 12 + Number(await packed.slice(0, 12).text());
  const contents = JSON.parse(await packed.slice(12, end).text()) as Contents;
  const blobs = new Map<string, Blob>();
  const at = (place: Place): Blob => {
    if (!blobs.has(place.join())) blobs.set(place.join(), packed.slice(end + place[0], end + place[1]));
    return blobs.get(place.join()) as Blob;
  };
  const named = (file: Placed<NamedFile> | null): NamedFile | null => file && { name: file.name, file: at(file.file) };
  const { protocol, evaluation, recipe, run } = contents;
  const tables = contents.tables.map(({ name, file, paths = [], lines, made, chosen }) => {
    const source: Source = file ? { name, file: at(file), made, ...(lines && { lines: at(lines) }) } : { name, paths };
    return { source, chosen };
  });
  const { shown = "score", files = [] } = contents.steps ?? {};
  if (!Object.hasOwn(STEP_NAMES, shown) || files.some(({ place }) => place && !Object.hasOwn(PLACES, place)))
    throw new FileError(`${name} was saved by a newer version of cxr-eval. Open it with that version.`);
  const placed = files.map(({ place, name, file, made, about }) => ({
    place,
    source: { name, file: at(file), made },
    about: tables[about ?? -1]?.source,
  }));
  const savedRun = run && {
    ...run,
    predictions: at(run.predictions),
    raw: at(run.raw),
    index: at(run.index),
    lines: at(run.lines),
  };
  const saved =
    evaluation && (await scorer.apart((client) => client.ask("openEvaluation", evaluation.name, evaluation.text)));
  const custom = recipe.custom && (await clients.files.ask("readRecipe", [name, recipe.custom.text]).catch(refuse));
  return {
    ...NO_WORK,
    tables,
    placed,
    step: shown,
    protocolChoice: protocol.choice,
    protocolFile: protocol.file && {
      name: protocol.file.name,
      protocol: await scorer.ask("openProtocol", name, protocol.file.text),
    },
    settings: contents.settings.map(({ owner, ...setting }) => ({
      ...setting,
      owner: owner === "run" ? (savedRun ?? undefined) : [...tables, ...placed][owner ?? -1]?.source,
    })),
    opened: saved && {
      name: evaluation.name,
      text: evaluation.text,
      protocol: { ...saved.evaluation.protocol, report: evaluation.report },
    },
    chosenRecipe: recipe.custom && !custom ? "" : recipe.choice,
    customRecipe: custom ? { recipe: custom, notes: recipe.custom?.notes ?? [] } : null,
    output: recipe.output,
    embeddings: named(contents.embeddings),
    reference: named(contents.reference),
    savedRun,
    savedLines: contents.partial_runs.map(at),
    marks: savedMarks(readMarks(name, contents.marks)),
    isExample: contents.example,
  };
}

/** An empty passphrase leaves the file unencrypted. */
export async function writeWorkspace(work: Work, readers: Readers, passphrase: string): Promise<Blob> {
  const packed = await pack(work, readers);
  const tooLarge = new Error(
    `These tables take ${formatBytes(packed.size)}, too much for one workspace file. Save the protocol and the predictions instead.`,
  );
  if (packed.size > MOST_UNPACKED_BYTES) throw tooLarge;
  const gzipped = await new Response(packed.stream().pipeThrough(new CompressionStream("gzip")))
    .arrayBuffer()
    .catch((cause: unknown) => {
      throw new Error(
        "One of the added files was changed or moved, so the workspace was not saved. Add that file again.",
        { cause },
      );
    });
  const salt = randomBytes(16);
  const encryption = passphrase
    ? { method: METHOD, iterations: ITERATIONS, salt: (await toBase64(salt)).join("") }
    : null;
  const bytes = passphrase
    ? await seal(await passphraseKey(passphrase, salt, ITERATIONS), gzipped)
    : new Uint8Array(gzipped);
  // A release from before the steps refuses a file with this field. It would otherwise score without the weights.
  const steps = work.placed.length > 0 ? { steps: true } : {};
  const { format, version } = KIND;
  const head = JSON.stringify({ format, version, notice: NOTICE, ...steps, encryption }, null, 2);
  const file = new Blob([head.slice(0, -2), ',\n  "content": "', ...(await toBase64(bytes)), '"\n}\n']);
  if (file.size > MOST_BYTES) throw tooLarge;
  return file;
}

/** Gives null if the user gives up on the passphrase. `askPassphrase` is told whether the last one was wrong. */
export async function readWorkspace(
  { name, file }: NamedFile,
  readers: Readers,
  user: { askPassphrase(wasWrong: boolean): Promise<string | null>; refuse(error: unknown): void },
): Promise<{ work: Work; passphrase: string } | null> {
  if (file.size > MOST_BYTES)
    throw new FileError(
      `${name} is ${formatBytes(file.size)}, and a workspace can be at most ${formatBytes(MOST_BYTES)}.`,
    );
  const saved = readSaved(name, await file.text(), KIND);
  checkFields({ steps: false, ...saved }, ["format", "version", "notice", "steps", "encryption", "content"], name);
  const damaged = (cause?: unknown): never => {
    throw new FileError(`${name} is damaged, or was changed after it was saved. Open another copy of it.`, { cause });
  };

  let bytes: BlobPart | null = await fromBase64(saved.content).catch(damaged);
  let passphrase = "";
  if (saved.encryption !== null) {
    const { method, iterations, salt } = isRecord(saved.encryption) ? saved.encryption : damaged();
    if (
      method !== METHOD ||
      !Number.isInteger(iterations) ||
      Number(iterations) < 1 ||
      Number(iterations) > MOST_ITERATIONS
    )
      damaged();
    const [sealed, saltBytes] = [bytes as Uint8Array<ArrayBuffer>, await fromBase64(salt).catch(damaged)];
    for (bytes = null; !bytes;) {
      const typed = await user.askPassphrase(passphrase !== "");
      if (!typed) return null;
      passphrase = typed;
      bytes = await unseal(await passphraseKey(passphrase, saltBytes, Number(iterations)), sealed);
    }
  }
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform: (chunk, out) => ((size += chunk.length) > MOST_UNPACKED_BYTES ? out.error() : out.enqueue(chunk)),
  });
  const packed = await new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")).pipeThrough(limit),
  )
    .blob()
    .catch(damaged);
  // Rust's refusals, of a newer protocol say, speak for themselves.
  const work = await unpack(name, packed, readers, user.refuse).catch((error: unknown) =>
    error instanceof TypeError || error instanceof SyntaxError ? damaged(error) : Promise.reject(error),
  );
  return { work, passphrase };
}
