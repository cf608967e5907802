import type { JSX } from "preact";
import { Notice } from "../../ui";
import { useWorkspace } from "../../workspace/context";
import { TablePicker } from "./file-list";

const VERDICTS = {
  same: ["good", "The outputs match the author's"],
  close: ["warning", "The outputs are close to the author's"],
  different: ["error", "The outputs differ from the author's"],
} as const;

export function Parity(): JSX.Element {
  return (
    <>
      <p class="prose small">
        The surest check of the preprocessing. Ask the model's author for a few images and the scores that they get for
        them: a table of file names, with one column per class. Add those images as you did the others, and the table
        here.
      </p>
      <div class="row">
        <TablePicker label="Choose the author's scores" part="reference" />
      </div>
    </>
  );
}

export function ParityVerdict(): JSX.Element | null {
  const { parity } = useWorkspace().run;
  const { value: check, problem, pending } = parity.value;
  if (pending) return <Notice>Comparing with the author's scores…</Notice>;
  if (!check) return problem ? <Notice tone="error">{problem}</Notice> : null;
  const [tone, title] = VERDICTS[check.verdict];
  return (
    <Notice tone={tone} title={title}>
      {check.summary}
      {check.verdict !== "same" && ` The largest: ${check.worst}`}
    </Notice>
  );
}
