import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Arm, Scale, WorklistCase } from "../generated/run/run.js";
import { Button, download, formatCount, Icon, Notice, plural, Select, TextField } from "../ui";
import type { NamedFile } from "../work/images";
import { messageOf } from "../work/errors";
import { useWorkspace } from "../workspace/context";
import { attachImages, type Attached } from "./attach-images";
import type { Draft } from "./room";
import { useAsked } from "./use-asked";
import { nameOf, scaleText } from "./words";

const SCALES: Scale[] = ["yes-no", ...[3, 4, 5, 6, 7, 8, 9].map((rating) => ({ rating }))];
const scaleKey = (scale: Scale): string => (scale === "yes-no" ? scale : `1-${scale.rating}`);

const HOLDS = {
  unaided: "It holds no score, stratum or earlier label.",
  assisted: "It holds the model’s calls and says so, but no score, stratum or earlier label.",
  adjudication: "It does not hold what any reader or the model said.",
  "second-look": "It does not hold which way the model and the truth disagreed.",
} satisfies Record<Arm, string>;

interface FormProps {
  arm: Arm;
  /** Absent until they are read. */
  cases: readonly WorklistCase[] | undefined;
  /** The findings to offer. Cases that say what is asked of them settle the findings themselves. */
  classes?: readonly string[];
  /** By case, the images that scoring joined to it. */
  imageNames?: ReadonlyMap<string, string[]> | undefined;
  /** For the assisted arm: each case's calls. */
  callsOf?: ((ids: string[], findings: string[]) => Promise<(boolean | null)[][]>) | undefined;
  /** More fields, which may depend on the findings. */
  children?: (findings: string[]) => ComponentChildren;
}

function ImagesFound({ attached: { cases, without, by } }: { attached: Attached }): JSX.Element {
  if (without.length === 0) return <p class="hint">The images of all cases were found, by {by}.</p>;
  return (
    <Notice tone="warning">
      No single added image fits {formatCount(without.length)} of {plural(cases.length, "case")}, such as {without[0]}.
      Readers cannot be shown a case unless their folder has one image of its name.
    </Notice>
  );
}

/** What every worklist needs beside its cases, and the buttons that make it. */
export function WorklistForm({ arm, cases, classes = [], imageNames, callsOf, children }: FormProps): JSX.Element {
  const { room, run } = useWorkspace();
  const draft = room.draft.value;
  const edit = (change: Partial<Draft>): void => void (room.draft.value = { ...room.draft.peek(), ...change });
  const [outcome, setOutcome] = useState<{ tone: "good" | "error"; text: string }>();
  useEffect(() => setOutcome(undefined), [cases, arm]);
  const attached = useAsked(
    async () => cases && attachImages(run, cases, imageNames),
    [cases, run.images.value, run.imageIndex.value],
  );
  const isSettled = arm === "adjudication" || arm === "second-look";
  const findingsOf = ({ findings }: Draft): string[] =>
    isSettled
      ? [...new Set(cases?.flatMap(({ asked = [] }) => asked))].sort()
      : (findings?.split("\n") ?? classes).map((finding) => finding.trim()).filter(Boolean);

  async function make({ cases }: Attached): Promise<NamedFile & { about: string }> {
    const { title, scale, instructions } = room.draft.peek();
    const findings = findingsOf(room.draft.peek());
    const calls = await callsOf?.(
      cases.map(({ id }) => id),
      findings,
    );
    const called = calls ? cases.map((one, at) => ({ ...one, calls: calls[at] ?? [] })) : cases;
    const worklist = { title: title.trim(), arm, findings, scale, instructions: instructions.trim(), cases: called };
    const file = new Blob([await run.clients.files.ask("saveWorklist", [worklist])]);
    const counts = calls && findings.map((name, at) => `${name} in ${calls.filter((row) => row[at]).length}`);
    const about = `${plural(cases.length, "case")}${counts ? `, of which the model calls ${counts.join(", ")}` : ""}`;
    return { name: nameOf(["worklist", title, arm], "json"), file, about };
  }

  const act = (use: (made: Awaited<ReturnType<typeof make>>) => unknown) => (): void => {
    setOutcome(undefined);
    if (!attached.value) return;
    make(attached.value)
      .then(use)
      .catch((error: unknown) => setOutcome({ tone: "error", text: messageOf(error) }));
  };
  const save = act(({ name, file, about }) => {
    download(name, file);
    setOutcome({
      tone: "good",
      text: `Saved ${name}, with ${about}. Give every reader this same file, the images and this page, and nothing else.`,
    });
  });
  const isReady = Boolean(attached.value?.cases.length);
  return (
    <div class="stack">
      {attached.problem && <Notice tone="error">{attached.problem}</Notice>}
      {attached.value && isReady && run.images.value.length > 0 && <ImagesFound attached={attached.value} />}
      <div class="columns wide">
        <div class="stack">
          <TextField label="Title of the worklist" value={draft.title} onChange={(title) => edit({ title })} />
          <Select
            label="Scale"
            hint="A reader can always mark a film unreadable."
            value={scaleKey(draft.scale)}
            options={SCALES.map((scale) => [scaleKey(scale), scaleText(scale)])}
            onChange={(key) => edit({ scale: SCALES.find((scale) => scaleKey(scale) === key) ?? "yes-no" })}
          />
        </div>
        <TextField
          multiline
          label="Findings"
          hint={
            isSettled
              ? "Each case is asked only for its own."
              : "One on each line, named as in the predictions so that the answers join them."
          }
          disabled={isSettled}
          value={findingsOf(draft).join("\n")}
          onChange={(findings) => edit({ findings })}
        />
      </div>
      <TextField
        multiline
        label="Instructions for readers"
        hint="Say what counts as each finding. Do not say how common it is among these cases."
        value={draft.instructions}
        onChange={(instructions) => edit({ instructions })}
      />
      {children?.(findingsOf(draft))}
      <div class="row">
        <Button kind="primary" disabled={!isReady} onClick={save}>
          <Icon name="download" />
          Save worklist
        </Button>
        <Button disabled={!isReady} onClick={act(room.open)}>
          Read it here
        </Button>
        <span class="hint">{HOLDS[arm]} It does hold the ids of cases and patients.</span>
      </div>
      <div role="status">{outcome && <Notice tone={outcome.tone}>{outcome.text}</Notice>}</div>
    </div>
  );
}
