import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Document, ReportForm } from "../generated/score/score.js";
import { FinalButton } from "../results/final-button";
import { Button, download, Icon } from "../ui";
import { useWorkspace } from "../workspace/context";
import type { Workspace } from "../workspace/workspace";

const FORMS = [
  ["html", "Report (HTML)", "primary"],
  ["docx", "Report (Word)", "plain"],
] as const;

/** The report of the evaluation on show, with the steps that are finished after it. */
export async function reportOf({ failures, scorer, stepDocuments }: Workspace, form: ReportForm): Promise<BlobPart> {
  const setAside = failures.peek().filter(({ without }) => without).length;
  const steps = JSON.stringify(stepDocuments.peek());
  return scorer.ask("writeReport", form, await scorer.ask("export", "json"), steps, setAside);
}

/** Saves the report, once every number is final. */
export function ReportButton(): JSX.Element {
  const workspace = useWorkspace();
  const save = async (form: ReportForm): Promise<void> => {
    download(`report.${form}`, await reportOf(workspace, form));
    workspace.noteSaved("statements");
  };
  return (
    <>
      {FORMS.map(([form, label, kind]) => (
        <FinalButton key={form} kind={kind} onPress={() => save(form)}>
          {label}
        </FinalButton>
      ))}
    </>
  );
}

/** Saves the report of one step alone. */
export function StepReportButtons({ document }: { document: Document | undefined }): JSX.Element {
  const { attempt, scorer } = useWorkspace();
  const [working, setWorking] = useState<ReportForm>();
  const save = async (form: ReportForm): Promise<void> => {
    setWorking(form);
    try {
      download(`report.${form}`, await scorer.ask("writeReport", form, null, JSON.stringify([document]), 0));
    } finally {
      setWorking(undefined);
    }
  };
  return (
    <>
      {FORMS.map(([form, label, kind]) => (
        <Button
          key={form}
          kind={kind}
          disabled={!document}
          aria-busy={working === form}
          onClick={() => working ?? attempt(() => save(form))}
        >
          <Icon name="download" />
          {label}
        </Button>
      ))}
    </>
  );
}
