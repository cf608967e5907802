import type { JSX } from "preact";
import { ReportForm } from "../report";
import type { Values } from "../scoring/messages";
import { Button, Disclosure, download, Icon } from "../ui";
import { useWorkspace } from "../workspace/context";
import { FinalButton } from "./final-button";
import { Heading, type SectionProps } from "./section";

export function ExportButton({
  label,
  form,
  file,
}: {
  label: string;
  form: Values<"export">[0];
  file: string;
}): JSX.Element {
  const { noteSaved, scorer } = useWorkspace();
  const save = async (): Promise<void> => {
    download(file, await scorer.ask("export", form));
    if (form === "json") noteSaved("statements");
  };
  return <FinalButton onPress={save}>{label}</FinalButton>;
}

export function SaveProtocolButton(): JSX.Element {
  const {
    attempt,
    evaluation,
    isFinal,
    isLive,
    noteSaved,
    protocolToSave: protocol,
    scorer,
    shownStep,
  } = useWorkspace();
  const save = async (): Promise<void> => {
    const isFitted =
      shownStep.value === "score" && isLive.value && isFinal.value && evaluation.value?.origin === "chosen_here";
    const saved =
      isFitted && protocol.value
        ? { ...(await scorer.ask("lockedProtocol")), report: protocol.value.report }
        : protocol.value;
    if (saved) download("protocol.json", await scorer.ask("saveProtocol", saved));
    noteSaved("statements");
  };
  return (
    <Button disabled={!protocol.value} onClick={() => attempt(save)}>
      <Icon name="download" />
      Save protocol
    </Button>
  );
}

export function Downloads({ presentation }: SectionProps): JSX.Element {
  return (
    <>
      <Heading title="Report" />
      <ReportForm />
      <div class="stack">
        <Disclosure summary="Methods">
          {presentation.methods.map((text) => (
            <p key={text} class="prose wrap">
              {text}
            </p>
          ))}
        </Disclosure>
        <Disclosure summary="Limits">
          <ul class="prose wrap">
            {presentation.limits.map((text) => (
              <li key={text}>{text}</li>
            ))}
          </ul>
        </Disclosure>
      </div>
      <div class="stack">
        <h3>Keep this work</h3>
        <div class="keepsakes">
          <SaveProtocolButton />
          <p class="hint">
            Every setting, to rerun this analysis here or on the command line. It holds any file names and filter values
            that the settings use.
          </p>
          <ExportButton label="Save evaluation" form="json" file="evaluation.json" />
          <p class="hint">
            These results, to open here later without the tables. It holds no case or patient id, but does hold small
            subgroups.
          </p>
        </div>
      </div>
      <p class="hint">{presentation.disclaimer}</p>
    </>
  );
}
