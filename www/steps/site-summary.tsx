/** What this hospital sends to be pooled. All of the file is on show before it can be saved. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { DocumentBlocks } from "../results/blocks";
import { Button, Dialog, download, Icon, Notice } from "../ui";
import { differences } from "../work/settings";
import { until } from "../work/store";
import { useWorkspace } from "../workspace/context";
import { Choices } from "./choices";

export function SiteSummaryButton(): JSX.Element {
  const { view, wantsSummary } = useWorkspace();
  return (
    <div class="slot stack tight">
      <h3>This hospital</h3>
      <p class="hint">
        A few kilobytes of counts and estimates from Score, which your privacy officer can read to the end.
      </p>
      <div class="row">
        <Button aria-haspopup="dialog" disabled={!view.value} onClick={() => (wantsSummary.value = true)}>
          Make a site summary
        </Button>
      </div>
    </div>
  );
}

export function SiteSummaryDialog(): JSX.Element {
  const { attempt, evaluation, handSummary, set, steps, summary, wantsSummary } = useWorkspace();
  const [isWaiting, setWaiting] = useState(false);
  const { value: found, pending } = summary.value;
  const outcome = found?.outcome;
  const columns = evaluation.value?.cohort.classes.map(({ name }) => name) ?? [];
  const made = outcome?.files.find(({ kind }) => kind === "site_summary");
  const close = (): void => void (wantsSummary.value = false);
  // A press that ends an entry changes the file. It then saves nothing, as nobody has seen the new one.
  const act = (use: (file: NonNullable<typeof made>) => void) => (): void =>
    attempt(async () => {
      await until(() => !summary.value.pending);
      const isSeen = summary.peek().value?.outcome?.files.some(({ text }) => text === made?.text);
      setWaiting(!isSeen);
      if (made && isSeen) use(made);
    });
  const footer = (
    <>
      <span class="hint" role="status">
        {pending ? "Working…" : isWaiting && made && "The summary has changed. Check it, then press again."}
      </span>
      <Button disabled={!made} onClick={act((file) => (handSummary(file), close()))}>
        Add it to the pool here
      </Button>
      <Button kind="primary" disabled={!made} onClick={act(({ name, text }) => download(name, text))}>
        <Icon name="download" />
        Save site summary
      </Button>
    </>
  );
  const plan = steps.pool.protocol.value;
  return (
    <Dialog wide title="Site summary" onClose={close} footer={footer}>
      {plan && <Choices form="summary" plan={plan} columns={columns} />}
      {found?.refusal !== undefined && (
        <Notice
          tone={found.choices.length > 0 ? "warning" : "error"}
          actions={found.choices.map(({ label, patch }) => (
            <Button key={label} onClick={() => set(differences({}, patch))}>
              {label}
            </Button>
          ))}
        >
          {found.refusal}
        </Notice>
      )}
      {outcome && (
        <div class="stack" aria-busy={pending}>
          {outcome.document.sections.map(({ id, title, blocks }) => [
            <h3 key={id}>{title}</h3>,
            <DocumentBlocks key={title} blocks={blocks.filter(({ kind }) => kind !== "listing")} />,
          ])}
          <h3>The whole file</h3>
          <pre class="policy">{made?.text}</pre>
        </div>
      )}
    </Dialog>
  );
}
