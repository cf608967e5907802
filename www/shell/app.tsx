import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { CaseReview } from "../cases";
import { hasFiles, isExample } from "../intake/add";
import { useWindowDrop } from "../intake/drop-area";
import { FileList } from "../intake/file-list";
import { NextStep, Problems } from "../intake/next-step";
import { Results } from "../results/results";
import { warmUpFigures } from "../results/warm-up";
import { inUse, RunPanel } from "../run";
import { ProtocolPanel } from "../settings/protocol-panel";
import { isLive } from "../state";
import { Notice } from "../ui";
import { Masthead } from "./masthead";
import "./shell.css";
import { Welcome } from "./welcome";

export function App(): JSX.Element {
  const dragging = useWindowDrop();
  return (
    <>
      <Masthead />
      {hasFiles.value ? <Workspace /> : <Welcome />}
      <CaseReview />
      {dragging && (
        <div class="drop-veil" aria-hidden="true">
          Drop to add. Nothing is uploaded.
        </div>
      )}
    </>
  );
}

function Workspace(): JSX.Element {
  useEffect(() => void warmUpFigures(), []);
  return (
    <div class="workspace">
      <aside class="rail" aria-label="Inputs">
        <FileList />
        <ProtocolPanel />
      </aside>
      <main class="sheet">
        <h1 class="visually-hidden">Evaluation</h1>
        <Problems />
        {isExample.value && (
          <Notice>
            <strong>Synthetic example.</strong> A script made these cases; they say nothing about any real model. Your
            own files will replace them.
          </Notice>
        )}
        <NextStep />
        {inUse.value && isLive.value && <RunPanel />}
        <Results />
      </main>
    </div>
  );
}
