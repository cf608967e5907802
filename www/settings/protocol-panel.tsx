import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { attempt, isLive, protocol } from "../state";
import { chooseProtocol, FROM_FILE, protocolChoice, protocolFile } from "../state/protocol";
import { Button, Select, type Choice } from "../ui";
import { changedPages, Settings } from "./settings";
import { SplitDialog } from "./split";
import { truthTable } from "../state/tables";

/** Listed here, so that the select works before the scoring module has started. */
const BUILT_IN: Choice<string>[] = [
  ["clinical", "Clinical"],
  ["covid-xray-pilot", "COVID X-ray pilot"],
  ["covid-net-cxr-2", "COVID-Net CXR-2"],
  ["cxr-lt-2026", "CXR-LT 2026"],
];

export function ProtocolSelect(): JSX.Element {
  const fromFile: Choice<string>[] = protocolFile.value ? [[FROM_FILE, protocolFile.value.name]] : [];
  return (
    <Select
      label="Protocol"
      hint={protocol.value?.description}
      disabled={!isLive.value}
      value={isLive.value ? protocolChoice.value : "saved"}
      options={isLive.value ? [...BUILT_IN, ...fromFile] : [["saved", protocol.value?.name ?? ""]]}
      onChange={(choice) => attempt(() => chooseProtocol(choice))}
    />
  );
}

export function ProtocolPanel(): JSX.Element {
  const [dialog, setDialog] = useState<"settings" | "split">();
  const close = (): void => setDialog(undefined);
  const [plan, truth, changed] = [protocol.value, truthTable.value, changedPages.value];
  return (
    <div class="stack">
      <ProtocolSelect />
      {isLive.value && (
        <>
          <div class="row">
            <Button aria-haspopup="dialog" disabled={!plan} onClick={() => setDialog("settings")}>
              Settings
            </Button>
            <Button kind="quiet" aria-haspopup="dialog" disabled={!plan || !truth} onClick={() => setDialog("split")}>
              Make a split
            </Button>
          </div>
          {changed.length > 0 && <p class="hint">You changed: {changed.join("; ").toLowerCase()}.</p>}
        </>
      )}
      {dialog === "settings" && plan && <Settings plan={plan} onClose={close} />}
      {dialog === "split" && plan && truth && <SplitDialog plan={plan} truth={truth.source} onClose={close} />}
    </div>
  );
}
