import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { CaseReview } from "../cases/case-review";
import { useWindowDrop } from "../intake/drop-area";
import { FileList } from "../intake/file-list";
import { NextStep, Problems } from "../intake/next-step";
import { Results } from "../results/results";
import { ReadingRoom } from "../room/reading-room";
import { RunPanel } from "../run/panel/run-panel";
import { ProtocolPanel } from "../settings/protocol-panel";
import { StepNotices } from "../steps/notices";
import { ReadStep } from "../steps/read-step";
import { ScoreLinks } from "../steps/score-links";
import { SiteSummaryDialog } from "../steps/site-summary";
import { StepBar } from "../steps/step-bar";
import { StepView } from "../steps/step-view";
import { History, Notice, Refusals } from "../ui";
import { isStep, STEP_NAMES } from "../work/places";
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
        <History.Provider value={workspace}>
          <Page onStartAgain={() => setWorkspace(startAgain(workspace, services))} />
        </History.Provider>
      </Refusals.Provider>
    </WorkspaceContext.Provider>
  );
}

function Page({ onStartAgain }: { onStartAgain: () => void }): JSX.Element {
  const { hasFiles, unsaved, locked, room, shownStep, wantsSummary, work } = useWorkspace();
  const [wereAskedFor, askForSteps] = useState(false);
  const isStudy = shownStep.value !== "score" || work.value.placed.length > 0;
  const showsSteps = wereAskedFor || isStudy;
  useEffect(() => void (isStudy && askForSteps(true)), [isStudy]);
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
      {room.isOpen.value ? (
        <ReadingRoom room={room} />
      ) : (
        <>
          <Masthead showsSteps={showsSteps} onToggleSteps={isStudy ? undefined : () => askForSteps(!showsSteps)} />
          {showsSteps && <StepBar />}
          {hasFiles.value || isStudy ? <Desk showsSteps={showsSteps} onStartAgain={onStartAgain} /> : <Welcome />}
          {wantsSummary.value && <SiteSummaryDialog />}
          <CaseReview />
        </>
      )}
      {locked.value && <Unlock file={locked.value} />}
      {dragging && (
        <div class="drop-veil" aria-hidden="true">
          Drop to add. Nothing is uploaded.
        </div>
      )}
    </>
  );
}

function Desk({ showsSteps, onStartAgain }: { showsSteps: boolean; onStartAgain: () => void }): JSX.Element {
  const { work, run, isLive } = useWorkspace();
  const { step } = work.value;
  useEffect(() => scrollTo(0, 0), [step]);
  return (
    <div class="workspace">
      <aside class="rail" aria-label="Inputs">
        <FileList onStartAgain={onStartAgain} />
        <ProtocolPanel />
        <SaveWorkspace />
      </aside>
      <main class="sheet">
        <h1 class="visually-hidden">{step === "score" ? "Evaluation" : STEP_NAMES[step]}</h1>
        <Problems />
        {work.value.isExample && (
          <Notice>
            <strong>Synthetic example.</strong> A script made these cases; they say nothing about any real model. Your
            own files will replace them.
          </Notice>
        )}
        <StepNotices />
        {isStep(step) && <StepView key={step} step={step} />}
        {step === "read" && <ReadStep />}
        {step === "score" && (
          <>
            <NextStep />
            {showsSteps && <ScoreLinks />}
            {run.inUse.value && isLive.value && <RunPanel />}
            <Results />
          </>
        )}
      </main>
    </div>
  );
}
