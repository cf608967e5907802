import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { CaseRow } from "../generated/score/score.js";
import { Button, formatCount, Select } from "../ui";
import { useWorkspace } from "../workspace/context";
import { CaseList } from "./case-list";
import { FINDING_ORDER, MarkForm, useMarking } from "./mark-form";
import { OcclusionPanel, OcclusionPicture, useOcclusion } from "./occlusion";
import { CELLS, scoreText, type Review } from "./review";
import { Viewer } from "./viewer";

const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowRight: 1,
  ArrowUp: -1,
  ArrowLeft: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
};

/** The list of cases, the selected one's image, and what can be done with it. */
export function CaseBrowser({ rows, review }: { rows: CaseRow[]; review: Review }): JSX.Element | null {
  const { run } = useWorkspace();
  const [selected, select] = useState(0);
  const [chosenImage, chooseImage] = useState<string>();
  const { toggleFinding } = useMarking(review);
  const row = rows[selected];
  const withImages = run.images.value.length > 0;
  const images = row ? review.imagesOf(row) : [];
  const image = images.find(({ id }) => id === chosenImage) ?? images[0];
  const occlusion = useOcclusion(image, review.className);
  const step = (by: number): void => select((index) => Math.max(0, Math.min(rows.length - 1, index + by)));
  // Single keys act wherever the focus is in the dialog, except in the controls that use keys themselves.
  const press = (event: KeyboardEvent): void => {
    const isTaken =
      event.target instanceof Element && event.target.matches("textarea, select, input:not([type=checkbox])");
    if (!row || isTaken || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const by = STEPS[event.key];
    const finding = FINDING_ORDER[Number(event.key) - 1];
    if (by) step(by);
    else if (finding) toggleFinding(row, finding);
    else return;
    event.preventDefault();
  };
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const dialog = frame.current?.closest("dialog");
    dialog?.addEventListener("keydown", press);
    return () => dialog?.removeEventListener("keydown", press);
  });
  if (!row) return null;

  return (
    <div class={withImages ? "case-browser with-images" : "case-browser"} ref={frame}>
      <CaseList rows={rows} review={review} thumbnails={withImages} selected={selected} onSelect={select} />
      {image !== undefined && (
        <Viewer image={image} cover={occlusion.map && <OcclusionPicture map={occlusion.map} />} />
      )}
      {image === undefined && withImages && (
        <div class="viewer-stage">
          <p class="viewer-message">None of the added images belongs to this case.</p>
        </div>
      )}
      <div class="case-side">
        <div class="row spread small">
          <span class="muted" role="status">
            Case {formatCount(selected + 1)} of {formatCount(rows.length)}
          </span>
          <span class="row">
            <Button small aria-label="Previous case" onClick={() => step(-1)}>
              ↑
            </Button>
            <Button small aria-label="Next case" onClick={() => step(1)}>
              ↓
            </Button>
          </span>
        </div>
        <div class="small wrap">
          <h3>{row.id}</h3>
          {row.patient !== null && <p>Patient {row.patient}</p>}
          <p>{CELLS[review.cell].meaning}</p>
          {review.kind !== "decision" && <p>{scoreText(row.score, review.kind)}</p>}
        </div>
        {image !== undefined && images.length > 1 && (
          <Select
            label="Image of this case"
            value={image.id}
            options={images.map(({ id }) => id)}
            onChange={chooseImage}
          />
        )}
        <MarkForm row={row} review={review} />
        {image !== undefined && run.occlusionClasses.value.length > 0 && <OcclusionPanel occlusion={occlusion} />}
        <p class="hint">
          {withImages
            ? "Arrow keys step through the cases. On the image, the wheel zooms and dragging sets window and level; once zoomed, dragging pans, and Shift brings window and level back."
            : "Arrow keys step through the cases. Add the folder of images to see them here."}
        </p>
      </div>
    </div>
  );
}
