import type { JSX } from "preact";
import { FinalButton } from "../results/final-button";
import { download } from "../ui";
import { useWorkspace } from "../workspace/context";
import { reportHtml } from "./document";

/** Saves the report, once every number is final. */
export function ReportButton(): JSX.Element {
  const { metrics, noteSaved, scorer } = useWorkspace();
  const save = async (): Promise<void> => {
    const { evaluation, presentation } = await scorer.ask("report");
    download("report.html", await reportHtml(presentation.document, evaluation, metrics.value));
    noteSaved("statements");
  };
  return (
    <FinalButton kind="primary" onPress={save}>
      Report (HTML)
    </FinalButton>
  );
}
