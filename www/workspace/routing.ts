/** Tells which step an added file belongs to, and puts it there. */
import type { Scorer } from "../state/scorer";
import { NAMED_LIKE_TRUTH } from "../state/tables";
import { fileName, type NamedFile } from "../work/images";
import { filesAt, PLACES, stepOf, type Place, type StepName, type StudyFile } from "../work/places";
import { withFile, without } from "../work/placing";
import { haveSameBytes } from "../work/sources";
import type { Addition } from "../work/work";

/** Null is a file in doubt, which is asked about. With no places it is a table to score. */
export type Destination = (Place | null)[];

const HEAD_BYTES = 4096;

/** The saved files that belong to a step, by format. */
const FORMATS: Record<string, Place> = {
  "cxr-eval-site-summary": "pool/sites",
  "cxr-eval-pooled": "pool/sites",
  "cxr-eval-agreement": "score/agreement",
};

/**
 * The first cells of a text file's first two lines. It is enough to know our own files by, also after a spreadsheet has
 * saved them again; Rust alone reads them.
 */
async function firstCells(file: Blob): Promise<string[][]> {
  const lines = (await file.slice(0, HEAD_BYTES).text()).split(/\r\n?|\n/, 2);
  return lines.map((line) => line.split(/[,;\t]/).map((cell) => cell.replaceAll('"', "").trim().toLowerCase()));
}

/** Who read, in which arm and from which worklist, if the reading room wrote this file. */
async function sitting(file: Blob): Promise<string[] | undefined> {
  const [header = [], row = []] = await firstCells(file);
  const columns = ["reader", "arm", "worklist", "seconds"].map((name) => header.indexOf(name));
  return columns.includes(-1) ? undefined : columns.slice(0, 3).map((at) => row[at] ?? "");
}

/** Where a file goes that its own columns tell the purpose of. */
async function byColumns({ file }: NamedFile, shown: StepName): Promise<Destination | undefined> {
  const [[header = []], room] = [await firstCells(file), await sitting(file)];
  const has = (...names: string[]): boolean => names.every((name) => header.includes(name));
  const hasOnly = (...names: string[]): boolean => header.every((name) => names.includes(name));
  if (["adjudication", "second-look"].includes(room?.[1] ?? "")) return ["agree/adjudication"];
  if (room) return [shown === "readers" || room[1] === "assisted" ? "readers/readings" : "agree/readings"];
  if (has("id", "stratum", "weight") && hasOnly("id", "patient", "stratum", "weight"))
    return ["read/sample", "score/sample"];
  const namesSites = ["site", "study", "hospital"].some((name) => has(name));
  if (!has("id") && (has("tp", "fp", "fn", "tn") || (namesSites && (has("auroc") || has("auc")))))
    return ["pool/sites"];
  return undefined;
}

/** Where an ordinary table goes while this step is on show. */
async function byStep(source: NamedFile, shown: StepName, scorer: Scorer): Promise<Destination> {
  if (shown === "score" || shown === "read") return [];
  if (shown === "pool") return ["pool/sites"];
  const name = fileName(source.name);
  if (shown === "agree" && /adjudic/i.test(name)) return ["agree/adjudication"];
  const [[header = []], isNamedTruth] = [await firstCells(source.file), NAMED_LIKE_TRUTH.test(name)];
  const isOfReaders = [name, ...header].some((word) => /read(er|ing)|rater|observer|radiologist/i.test(word));
  if (shown === "readers") return [isOfReaders ? "readers/readings" : isNamedTruth ? "readers/truth" : null];
  if (shown === "agree" && isOfReaders) return ["agree/readings"];
  const [role] = await scorer
    .use(async (client) => client.ask("roles", [await client.handle(source)]))
    .finally(() => scorer.release(source));
  if (shown === "agree") return [role === "truth" ? "agree/readings" : null];
  if (role === "image_index") return [];
  if (role === "predictions" || role === "both") return [`${shown}/predictions`];
  // A vendor's yes and no look just like labels.
  return [role === "truth" && isNamedTruth ? `${shown}/truth` : null];
}

export async function destinationOf(source: NamedFile, shown: StepName, scorer: Scorer): Promise<Destination> {
  return (await byColumns(source, shown)) ?? byStep(source, shown, scorer);
}

/** Where a saved file of this format goes, if to a step. */
export function placeOfFormat(format: string | undefined, isForPooling: boolean): Place | undefined {
  return format === "cxr-eval-evaluation" && isForPooling ? "pool/sites" : FORMATS[format ?? ""];
}

/** Puts an added file in a place, unless it is there already. `filled` holds the places that this addition has used. */
export async function placeFile(
  place: Place | null,
  source: StudyFile,
  { apply, draft, refuse, say }: Addition,
  filled: Map<Place | null, string>,
): Promise<void> {
  const [present, takesMany] = [filesAt(draft().placed, place), !place || PLACES[place].takesMany];
  const namesake = present.find(({ name }) => name === source.name);
  if (!takesMany && filled.has(place)) {
    return refuse(
      `${source.name} was not taken: one such file is used at a time, and ${filled.get(place)} came first.`,
    );
  }
  filled.set(place, source.name);
  if (namesake && (await haveSameBytes(namesake.file, source.file))) return say(`${source.name} is already here.`);
  const [earlier, later] = [namesake && (await sitting(namesake.file)), await sitting(source.file)];
  const replaced = takesMany ? (later && later.join() === earlier?.join() ? namesake : undefined) : present[0];
  if (replaced) apply(without(replaced));
  apply(withFile(place, source));
  if (replaced) say(`${source.name} took the place of the earlier ${replaced.name}.`);
  else if (namesake)
    say(`There are now two files named ${source.name}. If one corrects the other, remove the old one.`);
}

/** The step to show after these places were filled. A sample waits for its truth, so it leads to reading. */
export function stepAfter(filled: (Place | null)[], shown: StepName, isScoring: boolean): StepName {
  const steps = filled.flatMap((place) => (place ? [stepOf(place)] : []));
  if (steps.includes(shown) && (shown !== "score" || isScoring)) return shown;
  return steps[0] ?? shown;
}
