import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { ReportButton } from "../report";
import { ExportButton } from "../results/downloads";
import { Button, Icon } from "../ui";
import { useWorkspace } from "../workspace/context";
import { Privacy } from "./privacy";

export function Masthead(): JSX.Element {
  const { lastAction, undo, undone } = useWorkspace();
  const [privacy, setPrivacy] = useState(false);
  return (
    <header class="masthead">
      <span class="wordmark">
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <rect width="24" height="24" rx="5" />
          <path d="M6 18C6 9 9 6 18 6" />
        </svg>
        cxr-eval
      </span>
      <Button kind="quiet" onClick={() => setPrivacy(true)}>
        <Icon name="lock" />
        Privacy
      </Button>
      <span class="hint undone" role="status">
        {undone.value && `Undid ${undone.value}.`}
      </span>
      <div class="row">
        <Button
          kind="quiet"
          disabled={!lastAction.value}
          title={lastAction.value && `Undo ${lastAction.value}`}
          onClick={undo}
        >
          <Icon name="undo" />
          Undo
        </Button>
        <ExportButton label="Results (CSV)" form="results_csv" file="results.csv" />
        <ReportButton />
      </div>
      {privacy && <Privacy onClose={() => setPrivacy(false)} />}
    </header>
  );
}
