import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { CaseReview } from "../cases/case-review";
import { useWindowDrop } from "../intake/drop-area";
import { FileList } from "../intake/file-list";
import { NextStep, Problems } from "../intake/next-step";
import { Results } from "../results/results";
import { warmUpFigures } from "../results/warm-up";
import { RunPanel } from "../run/panel/run-panel";
import { ProtocolPanel } from "../settings/protocol-panel";
import { Notice, Refusals } from "../ui";
import type { Services } from "../work/services";
import { useWorkspace, WorkspaceContext } from "../workspace/context";
import { createWorkspace, startAgain } from "../workspace/workspace";
import { useKeptFocus } from "./keep-focus";
import { Masthead } from "./masthead";
import { SaveWorkspace, Unlock } from "./save-workspace";
import "./shell.css";
import { Welcome } from "./welcome";

export function App({ services }: { services: Services }): JSX.Element {
  const [workspace, setWorkspace] = useState(() => createWorkspace(services));
  return (
    <WorkspaceContext.Provider value={workspace}>
      <Refusals.Provider value={workspace.reportProblem}>
        <Page onStartAgain={() => setWorkspace(startAgain(workspace, services))} />
      </Refusals.Provider>
    </WorkspaceContext.Provider>
  );
}

function Page({ onStartAgain }: { onStartAgain: () => void }): JSX.Element {
  const { hasFiles, unsaved, locked } = useWorkspace();
  const dragging = useWindowDrop();
  useKeptFocus();
  useEffect(() => {
    const askFirst = (event: Event): void => {
      // Leaving a box enters what is being typed in it.
      if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
      if (unsaved.peek().size > 0) event.preventDefault();
    };
    addEventListener("beforeunload", askFirst);
    return () => removeEventListener("beforeunload", askFirst);
  }, [unsaved]);
  return (
    <>
      <Masthead />
      {hasFiles.value ? <Desk onStartAgain={onStartAgain} /> : <Welcome />}
      <CaseReview />
      {locked.value && <Unlock file={locked.value} />}
      {dragging && (
        <div class="drop-veil" aria-hidden="true">
          Drop to add. Nothing is uploaded.
        </div>
      )}
    </>
  );
}

function Desk({ onStartAgain }: { onStartAgain: () => void }): JSX.Element {
  const { work, run, isLive } = useWorkspace();
  useEffect(() => void warmUpFigures(), []);
  return (
    <div class="workspace">
      <aside class="rail" aria-label="Inputs">
        <FileList onStartAgain={onStartAgain} />
        <ProtocolPanel />
        <SaveWorkspace />
      </aside>
      <main class="sheet">
        <h1 class="visually-hidden">Evaluation</h1>
        <Problems />
        {work.value.isExample && (
          <Notice>
            <strong>Synthetic example.</strong> A script made these cases; they say nothing about any real model. Your
            own files will replace them.
          </Notice>
        )}
        <NextStep />
        {run.inUse.value && isLive.value && <RunPanel />}
        <Results />
      </main>
    </div>
  );
}
