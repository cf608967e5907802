import type { AddedFile } from "../run";
import { mapInTurns } from "../ui/turns";

/** Files asked of the browser at once. More is no faster, and their callbacks would crowd out drawing. */
const BATCH = 200;

/** What was found in a drop. */
export interface Dropped {
  files: AddedFile[];
  /** Paths that the browser could not open. */
  unreadable: string[];
}

/** The files of an `<input type="file">`. */
export function pickedFiles(list: FileList): Promise<AddedFile[]> {
  return mapInTurns(list, (file) => ({ path: file.webkitRelativePath || file.name, file }));
}

/** Every file in a drop, through folders of any depth. Call it within the drop event, which is when the entries exist. */
export async function droppedFiles(transfer: DataTransfer, onCount: (count: number) => void): Promise<Dropped> {
  const dropped: Dropped = { files: [], unreadable: [] };
  const folders: FileSystemDirectoryEntry[] = [];
  for (const item of transfer.items) {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    if (entry?.isDirectory) folders.push(entry as FileSystemDirectoryEntry);
    else if (file) dropped.files.push({ path: file.name, file });
  }
  for (const folder of folders) {
    try {
      for await (const entries of listing(folder)) {
        folders.push(...(entries.filter((entry) => entry.isDirectory) as FileSystemDirectoryEntry[]));
        await Promise.all(entries.filter((entry) => entry.isFile).map((entry) => take(entry as FileSystemFileEntry, dropped)));
        onCount(dropped.files.length);
      }
    } catch {
      dropped.unreadable.push(folder.fullPath.slice(1));
    }
  }
  return dropped;
}

/** A reader gives some entries at a time (Chromium 100), and none when it is done. */
async function* listing(folder: FileSystemDirectoryEntry): AsyncGenerator<FileSystemEntry[]> {
  const reader = folder.createReader();
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => { reader.readEntries(resolve, reject); });
    if (entries.length === 0) return;
    for (let start = 0; start < entries.length; start += BATCH) yield entries.slice(start, start + BATCH);
  }
}

async function take(entry: FileSystemFileEntry, dropped: Dropped): Promise<void> {
  const path = entry.fullPath.slice(1);
  try {
    dropped.files.push({ path, file: await new Promise<File>((resolve, reject) => { entry.file(resolve, reject); }) });
  } catch {
    dropped.unreadable.push(path);
  }
}
