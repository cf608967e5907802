import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatCount } from "../ui";
import { filesAt, PLACES, type Place } from "../work/places";
import { useWorkspace } from "../workspace/context";
import { droppedFiles, pickedFiles } from "./dropped";

/** Makes the whole window take drops, so that a near miss never opens the file in place of the page. */
export function useWindowDrop(): boolean {
  const { addFiles, intakeStatus } = useWorkspace();
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    // Entering a child comes before leaving its parent, so the count falls to 0 only outside the window.
    let depth = 0;
    const on = (
      type: "dragenter" | "dragover" | "dragleave" | "drop",
      handle: (transfer: DataTransfer) => void,
    ): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event.dataTransfer);
        setDragging(depth > 0);
      };
      addEventListener(type, listener, { signal: listening.signal });
    };
    on("dragenter", () => (depth += 1));
    on("dragleave", () => (depth = Math.max(0, depth - 1)));
    on("dragover", (transfer) => (transfer.dropEffect = "copy"));
    on("drop", (transfer) => {
      depth = 0;
      void addFiles(
        droppedFiles(
          transfer,
          (count) => (intakeStatus.value = `Looking through folders: ${formatCount(count)} files…`),
        ),
      );
    });
    return () => listening.abort();
  }, [addFiles]);
  return dragging;
}

/** With a `place`, the files go there, whatever they look like. */
export function FilePickers({ primary = false, place }: { primary?: boolean; place?: Place }): JSX.Element {
  const { addFiles, work } = useWorkspace();
  const { label = "files", takesMany = !place } = place ? PLACES[place] : {};
  const what = label.toLowerCase();
  const verb = place && !takesMany && filesAt(work.value.placed, place)[0] ? "Replace" : "Add";
  function onPick({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    if (!input.files?.length) return;
    void addFiles(
      pickedFiles(input.files).then((files) => {
        // Otherwise the same file, corrected, could not be chosen again.
        input.value = "";
        return { files, place };
      }),
    );
  }
  return (
    <div class="row">
      <label class={primary ? "button primary" : "button"}>
        {verb} {what}
        <input class="visually-hidden" type="file" multiple={takesMany} onChange={onPick} />
      </label>
      {takesMany && (
        <label class="button">
          Add a folder{place && <span class="visually-hidden"> as {what}</span>}
          <input
            class="visually-hidden"
            type="file"
            onChange={onPick}
            ref={(input) => input?.setAttribute("webkitdirectory", "")}
          />
        </label>
      )}
    </div>
  );
}
