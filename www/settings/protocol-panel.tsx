import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button, Select, type Choice } from "../ui";
import { FROM_FILE } from "../work/work";
import { useWorkspace } from "../workspace/context";
import { InForce } from "./in-force";
import { Settings } from "./settings";
import { SplitDialog } from "./split";
import type { PageName } from "./wording";

/** Listed here, so that the select works before the scoring module has started. */
const BUILT_IN: Choice<string>[] = [
  ["clinical", "Clinical"],
  ["covid-xray-pilot", "COVID X-ray pilot"],
  ["covid-net-cxr-2", "COVID-Net CXR-2"],
  ["cxr-lt-2026", "CXR-LT 2026"],
];

export function ProtocolSelect(): JSX.Element {
  const { change, isLive, protocol, work } = useWorkspace();
  const { protocolChoice, protocolFile } = work.value;
  const fromFile: Choice<string>[] = protocolFile ? [[FROM_FILE, protocolFile.name]] : [];
  return (
    <Select
      label="Protocol"
      hint={protocol.value?.description}
      disabled={!isLive.value}
      value={isLive.value ? protocolChoice : "saved"}
      options={isLive.value ? [...BUILT_IN, ...fromFile] : [["saved", protocol.value?.name ?? ""]]}
      onChange={(choice) => change("the choice of protocol", { protocolChoice: choice })}
    />
  );
}

export function ProtocolPanel(): JSX.Element {
  const { isLive, protocol, shownStep, truthTable, inspected } = useWorkspace();
  const [dialog, setDialog] = useState<PageName | "split">();
  const close = (): void => setDialog(undefined);
  const isScoring = shownStep.value === "score";
  const [plan, truth] = [protocol.value, truthTable.value];
  return (
    <div class="stack">
      <ProtocolSelect />
      {isLive.value && (
        <div class="row">
          <Button aria-haspopup="dialog" disabled={!plan} onClick={() => setDialog("Thresholds")}>
            Settings
          </Button>
          {isScoring && (
            <Button kind="quiet" aria-haspopup="dialog" disabled={!plan || !truth} onClick={() => setDialog("split")}>
              Make a split
            </Button>
          )}
        </div>
      )}
      {(isLive.value || !isScoring) && (
        <InForce onOpen={(place) => (typeof place === "string" ? setDialog(place) : (inspected.value = place))} />
      )}
      {dialog && dialog !== "split" && plan && <Settings first={dialog} plan={plan} onClose={close} />}
      {dialog === "split" && plan && truth && <SplitDialog plan={plan} truth={truth.source} onClose={close} />}
    </div>
  );
}
