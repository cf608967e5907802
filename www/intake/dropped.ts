import { mapInTurns } from "../ui/turns";
import type { AddedFile } from "../work/images";
import type { Found } from "../workspace/intake";

/** Files asked of the browser at once. More is no faster, and their callbacks would crowd out drawing. */
const BATCH = 200;

/** The files of an `<input type="file">`. */
export function pickedFiles(list: FileList): Promise<AddedFile[]> {
  return mapInTurns(list, (file) => ({ path: file.webkitRelativePath || file.name, file }));
}

/** Something in a dropped folder, through either of the browsers' two ways to read one. */
type Child = { path: string } & ({ file(): Promise<File> } | { children(): AsyncIterable<Child> });

/** Every file in a drop, through folders of any depth. Call it within the drop event, which is when the entries exist. */
export async function droppedFiles(transfer: DataTransfer, onCount: (count: number) => void): Promise<Found> {
  const loose: AddedFile[] = [];
  const tops: Promise<{ entry: FileSystemEntry; handle: FileSystemHandle | null }>[] = [];
  for (const item of transfer.items) {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    if (entry?.isDirectory) tops.push(handleOf(item).then((handle) => ({ entry, handle })));
    else if (file) loose.push({ path: file.name, file });
  }
  const files: AddedFile[] = [];
  const unreadable: string[] = [];
  const found = await Promise.all(tops);
  const waiting = found.map(({ entry, handle }) => (handle ? ofHandle(handle, entry.name) : ofEntry(entry)));
  const take = async (child: Child): Promise<void> => {
    try {
      if ("file" in child) files.push({ path: child.path, file: await child.file() });
      else for await (const inner of child.children()) waiting.push(inner);
    } catch {
      unreadable.push(child.path);
    }
  };
  while (waiting.length > 0) {
    await Promise.all(waiting.splice(-BATCH).map(take));
    onCount(files.length);
  }
  files.sort((one, other) => (one.path < other.path ? -1 : 1));
  return { files: loose.concat(files), unreadable, filtered: found.some(({ handle }) => handle !== null) };
}

/** Chromium refuses to list an entry for a page opened from a file, but gives that page a handle. Firefox has no handles. */
async function handleOf(
  item: DataTransferItem & { getAsFileSystemHandle?(): Promise<FileSystemHandle | null> },
): Promise<FileSystemHandle | null> {
  if (location.protocol !== "file:" || !item.getAsFileSystemHandle) return null;
  return item.getAsFileSystemHandle().catch(() => null);
}

function ofHandle(handle: FileSystemHandle, path: string): Child {
  if (handle.kind === "file") return { path, file: () => (handle as FileSystemFileHandle).getFile() };
  return {
    path,
    async *children() {
      for await (const inner of (handle as FileSystemDirectoryHandle).values())
        yield ofHandle(inner, `${path}/${inner.name}`);
    },
  };
}

function ofEntry(entry: FileSystemEntry): Child {
  const path = entry.fullPath.slice(1);
  if (entry.isFile)
    return {
      path,
      file: () =>
        new Promise((resolve, reject) => {
          (entry as FileSystemFileEntry).file(resolve, reject);
        }),
    };
  return {
    path,
    // A reader gives some entries at a time (Chromium 100), and none when it is done.
    async *children() {
      const reader = (entry as FileSystemDirectoryEntry).createReader();
      for (;;) {
        const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => {
          reader.readEntries(resolve, reject);
        });
        if (entries.length === 0) return;
        yield* entries.map(ofEntry);
      }
    },
  };
}
