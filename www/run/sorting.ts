/** Sorts a batch of files by kind, reading as little of them as it can, and looks into zip archives. */
import { fileName, type Entry } from "../work/images";
import { messageOf } from "../work/errors";
import type { Clients } from "./client";
import { extension, HEAD_BYTES, isNamedAsImage, kindOf, kindOfJson, type Kind } from "./kinds";

/** More files than this with one extension are judged by a sample: each read costs a trip to the disk. */
const MANY = 50;
const SAMPLE = 16;
/** No recipe or configuration is larger. */
const MOST_JSON_BYTES = 8 << 20;

export type Sorted = Record<Exclude<Kind, "zip">, Entry[]>;

let zips = 0;

/** A file as a whole, unpacked if it is in an archive. */
export async function fileOf(clients: Clients, { path, content }: Entry): Promise<File> {
  if (content instanceof File) return content;
  return new File(
    [content instanceof Blob ? content : await clients.files.ask("unpack", [content.zip, content.index])],
    fileName(path),
  );
}

async function recognise(clients: Clients, entry: Entry): Promise<Kind> {
  const { path, content } = entry;
  try {
    const head =
      content instanceof Blob
        ? new Uint8Array(await content.slice(0, HEAD_BYTES).arrayBuffer())
        : await clients.files.ask("head", [content.zip, content.index, HEAD_BYTES]);
    const kind = kindOf(path, head);
    if (kind !== "json") return kind;
    return content.size > MOST_JSON_BYTES ? "table" : kindOfJson(path, await (await fileOf(clients, entry)).text());
  } catch {
    // Whoever gets a file that cannot be read will say so.
    return "unknown";
  }
}

/** The kind of each of the files that share one extension. */
async function recogniseAll(clients: Clients, ending: string, entries: Entry[]): Promise<Kind[]> {
  if (entries.length <= MANY || /^(zip|csv|onnx)$/.test(ending))
    return Promise.all(entries.map((entry) => recognise(clients, entry)));
  if (entries.every(({ path }) => isNamedAsImage(path))) return entries.map(() => "image");
  const step = entries.length / SAMPLE;
  const sample = await Promise.all(entries.filter((_, at) => at % step < 1).map((entry) => recognise(clients, entry)));
  // So many files that are not images are notes beside them, not tables to be scored.
  return entries.map(() => (sample.includes("image") ? "image" : "unknown"));
}

export async function sortFiles(
  clients: Clients,
  entries: readonly Entry[],
  refuse: (message: string) => void,
): Promise<Sorted> {
  const sorted: Sorted = {
    image: [],
    model: [],
    weights: [],
    partial: [],
    recipe: [],
    preprocessor: [],
    labels: [],
    embeddings: [],
    table: [],
    unknown: [],
  };
  const families = new Map<string, Entry[]>();
  for (const entry of entries) {
    const ending = extension(entry.path);
    if (!families.get(ending)?.push(entry)) families.set(ending, [entry]);
  }
  for (const [ending, family] of families) {
    const kinds = await recogniseAll(clients, ending, family);
    for (const [at, entry] of family.entries()) {
      const kind = kinds[at] ?? "unknown";
      if (kind === "zip") await sortZip(clients, entry, sorted, refuse);
      else sorted[kind].push(entry);
    }
  }
  return sorted;
}

/** An archive with images or a model counts as a folder. Any other may be a table. */
async function sortZip(
  clients: Clients,
  entry: Entry,
  sorted: Sorted,
  refuse: (message: string) => void,
): Promise<void> {
  if (!(entry.content instanceof Blob)) return void sorted.unknown.push(entry);
  const zip = { key: (zips += 1), name: entry.path, file: entry.content };
  try {
    const members = (await clients.files.ask("entries", [zip])).map(({ path, bytes, index }) => ({
      path: `${entry.path}/${path}`,
      content: { zip, index, size: bytes },
    }));
    const inside = await sortFiles(clients, members, refuse);
    if (inside.image.length + inside.model.length === 0) return void sorted.table.push(entry);
    for (const kind of Object.keys(inside) as (keyof Sorted)[]) sorted[kind] = sorted[kind].concat(inside[kind]);
  } catch (error) {
    refuse(messageOf(error));
  }
}
