/** Every field of the protocol, a few to a page. A change is scored at once. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Deciding } from "../decide/settings";
import { FailureNotice } from "../intake/questions";
import { SaveProtocolButton } from "../results/downloads";
import { Button, Dialog } from "../ui";
import { isOfScoring } from "../work/settings";
import { useWorkspace } from "../workspace/context";
import type { PageProps } from "./editors";
import { FailedStudies } from "./failures";
import { Comparison, Groups } from "./groups";
import { Criteria, Headlines, Intervals, Thresholds } from "./measures";
import { Cases, Columns, Labels } from "./reading";
import "./settings.css";
import { Weights } from "./weights";
import type { PageName } from "./wording";

const PAGES: [name: PageName, Page: (props: PageProps) => JSX.Element][] = [
  ["Thresholds", Thresholds],
  ["Deciding", Deciding],
  ["Criteria", Criteria],
  ["Which cases", Cases],
  ["Failed studies", FailedStudies],
  ["Weights", Weights],
  ["Labels", Labels],
  ["Columns", Columns],
  ["Models and runs", Comparison],
  ["Groups", Groups],
  ["Metrics", Headlines],
  ["Intervals", Intervals],
];

export function Settings({ plan, first, onClose }: PageProps & { first: PageName; onClose: () => void }): JSX.Element {
  const { withdraw, work } = useWorkspace();
  const [shown, setShown] = useState(PAGES.findIndex(([name]) => name === first));
  const footer = (
    <>
      <Button kind="quiet" disabled={!work.value.settings.some(isOfScoring)} onClick={() => withdraw(isOfScoring)}>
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
