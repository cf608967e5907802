import type { JSX } from "preact";
import { useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { CaseRow } from "../generated/score/score.js";
import { Badge } from "../ui";
import type { ImageFile } from "../work/images";
import { FINDINGS } from "../work/marks";
import { useWorkspace } from "../workspace/context";
import { Bitmap } from "./bitmap";
import { CELLS, markOn, scoreText, type Review } from "./review";

interface CaseListProps {
  rows: CaseRow[];
  review: Review;
  thumbnails: boolean;
  selected: number;
  onSelect: (index: number) => void;
}

/** Rows drawn beyond each edge of the list. */
const OVERSCAN = 3;
/** Browsers refuse much taller elements. A longer list scrolls faster than its bar. */
const TALLEST = 8_000_000;
/** A row that scrolls past sooner than this asks for no thumbnail. */
const SETTLE_MS = 80;

/** A longer id does not fit its row. */
const LONGEST_ID = 22;
const ENDING = 8;

/** How much of their start all long ids share, in whole parts. Leaving that out shows where they differ. */
function sharedStart(rows: CaseRow[]): number {
  let start = rows.length > 1 && rows.some(({ id }) => id.length > LONGEST_ID) ? (rows[0]?.id ?? "") : "";
  for (const { id } of rows) while (!id.startsWith(start)) start = start.slice(0, -1);
  return start.replace(/[^/\\._-]{0,12}$/, "").length;
}

/** An id that is too long loses its middle. */
function CaseId({ id, shared }: { id: string; shared: number }): JSX.Element {
  const shown = shared > 0 ? `…${id.slice(shared)}` : id;
  const cut = shown.length > LONGEST_ID ? -ENDING : shown.length;
  return (
    <span class="case-id" title={id}>
      <bdi>{shown.slice(0, cut)}</bdi>
      {cut < 0 && <bdi>{shown.slice(cut)}</bdi>}
    </span>
  );
}

function Thumbnail({ file }: { file: ImageFile | undefined }): JSX.Element {
  const { thumbnail } = useWorkspace().run;
  const [image, setImage] = useState<ImageData | "failed">();
  useEffect(() => {
    if (!file) return;
    const request = new AbortController();
    const timer = setTimeout(
      () => thumbnail(file, request.signal).then(setImage, () => request.signal.aborted || setImage("failed")),
      SETTLE_MS,
    );
    return () => {
      clearTimeout(timer);
      request.abort();
    };
  }, [file]);
  const absent = !file || image === "failed";
  return <span class="case-thumbnail">{absent ? "No image" : image && <Bitmap image={image} />}</span>;
}

/** A list of any length that draws only the rows in view. Its parent handles the keys. */
export function CaseList({ rows, review, thumbnails, selected, onSelect }: CaseListProps): JSX.Element {
  const { work } = useWorkspace();
  const list = useRef<HTMLDivElement>(null);
  const prefix = useId();
  const [scrolled, setScrolled] = useState(0);
  const [height, setHeight] = useState(0);
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const rowHeight = Math.ceil(Math.max(thumbnails ? 72 : 0, 3.125 * rem));
  const shared = useMemo(() => sharedStart(rows), [rows]);
  const full = rows.length * rowHeight;
  const speed = full > TALLEST ? (full - height) / (TALLEST - height) : 1;
  const offset = scrolled * speed;

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setHeight(list.current?.clientHeight ?? 0));
    if (!list.current) return;
    observer.observe(list.current);
    // The keys work as soon as the dialog opens, but choosing another cell or filter does not move the focus.
    if (!document.activeElement?.closest(".case-filters")) list.current.focus({ preventScroll: true });
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const element = list.current;
    if (!element) return;
    const top = selected * rowHeight;
    element.scrollTop =
      Math.min(top, Math.max(element.scrollTop * speed, top + rowHeight - element.clientHeight)) / speed;
    setScrolled(element.scrollTop);
  }, [selected, rows, rowHeight, speed]);

  const first = Math.max(0, Math.floor(offset / rowHeight) - OVERSCAN);
  // Rows take turns in a fixed number of elements, so that scrolling makes no new ones.
  const slots = Math.ceil(height / rowHeight) + 1 + 2 * OVERSCAN;
  const last = Math.min(rows.length, first + slots);
  // The selected row always exists, as a screen reader's cursor rests on it.
  const shown = [...new Set([selected, ...Array.from({ length: last - first }, (_, step) => first + step)])].sort(
    (a, b) => a - b,
  );
  return (
    <div
      ref={list}
      class="case-list"
      role="listbox"
      aria-label={CELLS[review.cell].name}
      aria-activedescendant={`${prefix}-${selected}`}
      tabIndex={0}
      onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}
    >
      <div class="case-rows" role="presentation" style={{ height: `${Math.min(full, TALLEST)}px` }}>
        {shown.map((index) => {
          const row = rows[index];
          if (!row) return null;
          const mark = markOn(work.value.marks, row, review);
          const [image] = review.imagesOf(row);
          return (
            <div
              key={index < first || index >= last ? "selected" : index % slots}
              id={`${prefix}-${index}`}
              class="case-row"
              role="option"
              aria-selected={index === selected}
              aria-posinset={index + 1}
              aria-setsize={rows.length}
              style={{ top: `${index * rowHeight - offset + scrolled}px`, height: `${rowHeight}px` }}
              onClick={() => onSelect(index)}
            >
              {thumbnails && <Thumbnail key={image?.id} file={image} />}
              <span class="case-words">
                <CaseId id={row.id} shared={shared} />
                <span class="case-score">
                  {scoreText(row.score, review.kind)}
                  {mark && <Badge tone="warning">{mark.finding ? FINDINGS[mark.finding] : "Note"}</Badge>}
                </span>
              </span>
            </div>
          );
        })}
      </div>
    </div>
  );
}
