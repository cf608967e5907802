import { keep } from "./storage";

/** The text of a run, which is also its partial run. Lines move into Blobs, which the browser may keep on disk. */
export class Journal {
  private lines: string[] = [];
  private readonly parts: Blob[];

  /** `stored` is false for the lines of an image index, which are never kept. */
  constructor(
    start: BlobPart[],
    private readonly stored: boolean,
  ) {
    this.parts = [new Blob(start)];
    if (stored) keep(this.text(), "instead");
  }

  add(line: string): void {
    this.lines.push(line);
  }

  flush(): void {
    if (this.lines.length === 0) return;
    const part = new Blob([this.lines.join("")]);
    this.lines = [];
    this.parts.push(part);
    if (this.stored) keep(part, "after");
  }

  text(): Blob {
    this.flush();
    return new Blob(this.parts);
  }
}
