/** Every field of the protocol, a few to a page. A change is scored at once. */
import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Protocol } from "../generated/score/score.js";
import { FailureNotice } from "../intake/next-step";
import { SaveProtocolButton } from "../results/downloads";
import { protocol } from "../state";
import { baseProtocol, resetProtocol, sameValue } from "../state/protocol";
import { Button, Dialog } from "../ui";
import type { PageProps } from "./editors";
import { Comparison, Groups } from "./groups";
import { Criteria, Headlines, Intervals, Thresholds } from "./measures";
import { Cases, Columns, Labels } from "./reading";
import "./settings.css";

const PAGES: [name: string, Page: (props: PageProps) => JSX.Element][] = [
  ["Thresholds", Thresholds],
  ["Criteria", Criteria],
  ["Which cases", Cases],
  ["Labels", Labels],
  ["Columns", Columns],
  ["Models and runs", Comparison],
  ["Groups", Groups],
  ["Metrics", Headlines],
  ["Intervals", Intervals],
];

const PARTS: Partial<Record<keyof Protocol, string>> = {
  reading: "How the files are read",
  decisions: "Thresholds",
  criteria: "Criteria",
  check: "Criteria",
  comparison: "Comparison",
  class_groups: "Groups of classes",
  subgroups: "Subgroups",
  headlines: "Leading metrics",
  statistics: "Statistics",
};

const changedParts = computed(() =>
  (Object.keys(PARTS) as (keyof Protocol)[]).filter(
    (part) => protocol.value && !sameValue(protocol.value[part], baseProtocol.value?.[part]),
  ),
);

/** In words, where the protocol in force differs from the chosen one. */
export const changedPages = computed(() => [...new Set(changedParts.value.map((part) => PARTS[part]))]);

export function Settings({ plan, onClose }: PageProps & { onClose: () => void }): JSX.Element {
  const [shown, setShown] = useState(0);
  const footer = (
    <>
      <Button
        kind="quiet"
        disabled={changedParts.value.length === 0}
        onClick={() => resetProtocol(...changedParts.value)}
      >
        Undo all changes
      </Button>
      <SaveProtocolButton />
      <Button kind="primary" onClick={onClose}>
        Done
      </Button>
    </>
  );
  return (
    <Dialog wide title="Settings" onClose={onClose} footer={footer}>
      <div class="settings">
        <nav aria-label="Settings">
          {PAGES.map(([name], index) => (
            <Button key={name} kind="quiet" aria-current={index === shown} onClick={() => setShown(index)}>
              {name}
            </Button>
          ))}
        </nav>
        <div class="stack loose">
          {PAGES.map(([name, Page], index) => index === shown && <Page key={name} plan={plan} />)}
          <FailureNotice />
        </div>
      </div>
    </Dialog>
  );
}
