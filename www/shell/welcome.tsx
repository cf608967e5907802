import type { JSX } from "preact";
import type { ExampleRoute } from "../examples";
import { intakeStatus, tryExample } from "../intake/add";
import { FilePickers } from "../intake/drop-area";
import { Problems } from "../intake/next-step";
import { KeptRunNotice } from "../run";
import { ProtocolSelect } from "../settings/protocol-panel";
import { Button } from "../ui";

export function Welcome(): JSX.Element {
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
        <Route example="predictions" title="You have the model’s scores" named="with predictions">
          A truth table and one or more prediction files, as Excel, CSV or JSON.
        </Route>
        <Route example="images" title="You have images and a model" named="with images and a model">
          A truth table, DICOM, PNG or JPEG images, and an ONNX model to run here.
        </Route>
        <ProtocolSelect />
      </div>
      <p class="hint">cxr-eval is an evaluation tool, not a diagnostic device. The examples are synthetic.</p>
    </main>
  );
}

interface RouteProps {
  example: ExampleRoute;
  title: string;
  /** Tells the two buttons apart for a screen reader. */
  named: string;
  children: string;
}

function Route({ example, title, named, children }: RouteProps): JSX.Element {
  return (
    <section class="route">
      <h2>{title}</h2>
      <p class="muted small">{children}</p>
      <Button
        aria-label={`Try an example ${named}`}
        disabled={intakeStatus.value !== ""}
        onClick={() => tryExample(example)}
      >
        Try an example
      </Button>
    </section>
  );
}
