import type { ReadonlySignal } from "@preact/signals";
import { createContext, type JSX } from "preact";
import { useContext, useRef, useState } from "preact/hooks";
import { Button } from "./button";
import { Icon } from "./icon";

/** The page's one Undo. */
export const History = createContext<{
  lastStep: ReadonlySignal<{ action: string } | undefined>;
  undone: ReadonlySignal<string>;
  undo(): Promise<void>;
} | null>(null);

export function UndoButton({ disabled = false }: { disabled?: boolean }): JSX.Element {
  const history = useContext(History);
  const last = disabled ? undefined : history?.lastStep.value;
  return (
    <Button kind="quiet" disabled={!last} title={last && `Undo ${last.action}`} onClick={history?.undo}>
      <Icon name="undo" />
      Undo
    </Button>
  );
}

/** A dialog hides the page's Undo. This comes with the first change made in the dialog, and goes back no further. */
export function DialogUndo(): JSX.Element | null {
  const history = useContext(History);
  const last = history?.lastStep.value;
  const [atOpening] = useState(last);
  const wasUsed = useRef(false);
  wasUsed.current ||= last !== atOpening;
  if (!history || !wasUsed.current) return null;
  return (
    <>
      <span class="hint undone" role="status">
        {history.undone.value && `Undid ${history.undone.value}.`}
      </span>
      <UndoButton disabled={last === atOpening} />
    </>
  );
}
