/** Finds the lines of earlier runs that may spare an image its run. The worker checks each against the image's bytes. */
import { mapInTurns } from "../ui/turns";
import type { ImageFile, NamedFile } from "../work/images";
import { messageOf } from "../work/errors";
import type { Clients } from "./client";
import type { Kept, KeptRun } from "./kept";
import type { Setup } from "./setup";

export interface Earlier {
  /** The lines that were found by an image's id. */
  lines: Map<ImageFile, string>;
  /** The encrypted run in the browser that fits, whose lines are found by an image's bytes. */
  kept: KeptRun | undefined;
  /** Whether the lines include all that version 1 kept in the browser, some of it, or none. */
  plain: "all" | "some" | "none";
  /** Why a run in the browser is of no use. */
  note: string | undefined;
}

const IN_BROWSER = "The run kept in this browser";

/** `added` must fit the model and recipe. The tab's `own` runs, and those in the browser, are used if they do. */
export async function earlierWork(
  { clients, kept }: { clients: Clients; kept: Kept },
  { job, fingerprint }: Setup,
  { images, added, own }: { images: readonly ImageFile[]; added: NamedFile | null; own: Blob[] },
  signal: AbortSignal,
): Promise<Earlier> {
  const earlier: Earlier = { lines: new Map(), kept: undefined, plain: "none", note: undefined };
  // An id has the top folder in it only while the images are in several.
  const idsOf = ({ id, path }: ImageFile): string[] => [...new Set([id, path, path.slice(path.indexOf("/") + 1)])];

  /** Gives the ids that were taken. */
  const take = async (run: NamedFile, among = images): Promise<string[]> => {
    const open = among.filter((image) => !earlier.lines.has(image));
    const sizes = await mapInTurns(
      open,
      (image) => idsOf(image).map((id) => ({ id, bytes: image.content.size })),
      signal,
    );
    const { ids, lines } = await clients.model.ask("resume", [job, run, fingerprint, sizes.flat()], { signal });
    const texts = (await lines.text()).split(/(?<=\n)/);
    const byId = new Map(ids.map((id, at) => [id, texts[at]]));
    for (const image of open) {
      // A line without a hash cannot be checked, so it stands only for the image of its own id.
      const line = idsOf(image)
        .map((id) => byId.get(id))
        .find((found, at) => found && (at === 0 || found.includes('"file_hash":')));
      if (line) earlier.lines.set(image, line);
    }
    return ids;
  };
  const unfit = (error: unknown): null => {
    signal.throwIfAborted();
    earlier.note = messageOf(error);
    return null;
  };

  if (added) await take(added);
  for (const file of own) await take({ name: "", file }).catch(() => signal.throwIfAborted());
  for (const run of await kept.runsOf(fingerprint.model)) {
    if (!earlier.kept && (await take({ name: IN_BROWSER, file: new Blob([run.heading]) }, []).catch(unfit)))
      earlier.kept = run;
  }
  const plain = await kept.plainRun();
  const taken = plain && (await take({ name: IN_BROWSER, file: plain }).catch(unfit));
  if (plain && taken?.length)
    earlier.plain = taken.length >= (await plain.text()).split('"outputs"').length - 1 ? "all" : "some";
  if (earlier.kept || earlier.lines.size > 0) earlier.note = undefined;
  return earlier;
}
