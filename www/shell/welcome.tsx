import type { JSX } from "preact";
import type { ExampleRoute } from "../examples";
import { example } from "../examples";
import { FilePickers } from "../intake/drop-area";
import { Problems } from "../intake/next-step";
import { PlanButton } from "../plan/plan-dialog";
import { KeptRunNotice } from "../run/panel/long-runs";
import { ProtocolSelect } from "../settings/protocol-panel";
import { Button } from "../ui";
import { useWorkspace } from "../workspace/context";

const WAYS_IN = [
  ["No truth table?", "Make one", "sample"],
  ["Already in use?", "Monitor it", "monitor"],
] as const;

export function Welcome(): JSX.Element {
  const { intakeStatus, showStep } = useWorkspace();
  return (
    <main class="welcome">
      <div class="stack">
        <h1>How good is this chest X-ray model on your patients?</h1>
        <p class="lede">
          Add your own cases and get sensitivity, specificity, calibration and a report for your committee.{" "}
          <strong>Nothing leaves this computer:</strong> the page works with the network unplugged.
        </p>
      </div>
      <Problems />
      <KeptRunNotice />
      <div class="drop-area">
        <p>
          <strong>Drop files or folders here</strong>
        </p>
        <p class="muted" role="status">
          {intakeStatus.value || "All at once, in any order. They sort themselves."}
        </p>
        <FilePickers primary />
      </div>
      <div class="routes">
        <Route route="predictions" title="You have the model’s scores" named="with predictions">
          A truth table and one or more prediction files, as Excel, CSV or JSON.
        </Route>
        <Route route="images" title="You have images and a model" named="with images and a model">
          A truth table, DICOM, PNG or JPEG images, and an ONNX model to run here.
        </Route>
        <ProtocolSelect />
      </div>
      <div class="ways-in small">
        <div>
          No cases yet? <PlanButton />
        </div>
        {WAYS_IN.map(([question, label, step]) => (
          <div key={step}>
            {question}{" "}
            <button type="button" class="link" onClick={() => showStep(step)}>
              {label}
            </button>
          </div>
        ))}
      </div>
      <p class="hint">cxr-eval is an evaluation tool, not a diagnostic device. The examples are synthetic.</p>
    </main>
  );
}

interface RouteProps {
  route: ExampleRoute;
  title: string;
  /** Tells the two buttons apart for a screen reader. */
  named: string;
  children: string;
}

function Route({ route, title, named, children }: RouteProps): JSX.Element {
  const { addFiles, attempt, intakeStatus, run } = useWorkspace();
  const tryExample = async (): Promise<void> => {
    await addFiles(example(route));
    if (route === "images") await run.startRun();
  };
  return (
    <section class="route">
      <h2>{title}</h2>
      <p class="muted small">{children}</p>
      <Button
        aria-label={`Try an example ${named}`}
        disabled={intakeStatus.value !== ""}
        onClick={() => attempt(tryExample)}
      >
        Try an example
      </Button>
    </section>
  );
}
