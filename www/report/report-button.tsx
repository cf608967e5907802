import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { attempt, isFinal, metrics, scorer } from "../state";
import { Button, download, Icon } from "../ui";
import { reportHtml } from "./document";

/** Saves the report, once every number is final. */
export function ReportButton(): JSX.Element {
  const [writing, setWriting] = useState(false);
  const save = async (): Promise<void> => {
    setWriting(true);
    try {
      const view = await scorer.ask("report");
      const protocol = await scorer.ask("saveProtocol", view.evaluation.protocol);
      download("report.html", await reportHtml({ ...view, protocol, metrics: metrics.value }));
    } finally {
      setWriting(false);
    }
  };
  return (
    <Button
      kind="primary"
      disabled={!isFinal.value}
      aria-busy={writing}
      style={{ cursor: writing ? "progress" : undefined }}
      onClick={() => writing || attempt(save)}
    >
      <Icon name="download" />
      Report (HTML)
    </Button>
  );
}
