import type { ImageFile } from "../work/images";

/** The text of a run, which is also its partial run. Lines move into Blobs, which the browser may keep on disk. */
export class Journal {
  /** Whether every one of its images has a line. */
  isComplete = false;
  /** Earlier runs' lines that have yet to be checked against the images. A partial run holds them too. */
  carried: Blob = new Blob();
  private whole: Blob | undefined;
  private lines: string[] = [];
  private readonly parts: Blob[] = [];

  constructor(
    readonly heading: string,
    readonly images: readonly ImageFile[],
  ) {}

  add(line: string): void {
    this.lines.push(line);
  }

  flush(): void {
    if (this.lines.length > 0) this.parts.push(new Blob([this.lines.splice(0).join("")]));
  }

  text(): Blob {
    this.flush();
    if (!this.isComplete) return new Blob([this.heading, this.carried, ...this.parts]);
    return (this.whole ??= new Blob([this.heading, ...this.parts]));
  }
}
