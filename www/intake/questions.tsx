/** The questions and refusals that keep files from being scored. */
import type { JSX } from "preact";
import type { LabelPolicy } from "../generated/score/score.js";
import type { Failure } from "../state/joining";
import type { Table } from "../state/tables";
import { Button, choicesOf, Notice, NumberField, plural, Select } from "../ui";
import { useWorkspace } from "../workspace/context";
import { ChoiceButtons } from "./guesses";

const list = (names: string[]): string => new Intl.ListFormat("en-GB").format(names);

/** Failures that differ only in the name of their file. */
function alike(failures: readonly Failure[]): Failure[][] {
  const key = ({ text, without }: Failure): string => (without ? text.replaceAll(without.name, "") : text);
  return [...new Set(failures.map(key))].map((text) => failures.filter((failure) => key(failure) === text));
}

/** Why scoring stopped, or went on without some file: questions with their answers, and refusals. */
export function FailureNotice(): JSX.Element {
  const { failures, joined, retries, wayBack } = useWorkspace();
  const goBack = wayBack();
  const back = goBack && <Button onClick={goBack}>Go back to the settings that worked</Button>;
  const notices = alike(failures.value).map((group) => {
    const { text, choices, passing, owner } = group[0] as Failure;
    const others = [...new Set(group.flatMap((failure) => (failure.owner === owner ? [] : [failure.owner.name])))];
    const words = others.length > 0 ? `${text} The same goes for ${list(others)}.` : text;
    const aside = joined.value && list(group.flatMap(({ without }) => without?.name ?? []));
    const again = passing && <Button onClick={() => (retries.value += 1)}>Try again</Button>;
    return choices.length === 0 ? (
      <Notice
        key={text}
        tone="error"
        title={aside ? `The results are without ${aside}` : "No result yet"}
        actions={again || back}
      >
        {words}
      </Notice>
    ) : (
      <div key={text} role="alert">
        <Notice
          tone="warning"
          title={`One question before scoring${aside ? ` ${aside}` : ""}`}
          actions={
            <>
              <ChoiceButtons questions={group} />
              {back}
            </>
          }
        >
          {words}
        </Notice>
      </div>
    );
  });
  return <>{notices}</>;
}

/** Asks what a table is for. It is not used meanwhile. */
export function RoleQuestion({ table }: { table: Table }): JSX.Element {
  const { moveTo, setRole, takeAsReference, truthTable } = useWorkspace();
  const [{ source, doubt }, truth] = [table, truthTable.value?.source.name];
  const actions = (
    <>
      {doubt === "truth" ? (
        <Button onClick={() => setRole(table, "truth")}>Use it as the truth</Button>
      ) : (
        <Button onClick={() => takeAsReference(source)}>Use it for the parity check</Button>
      )}
      <Button onClick={() => setRole(table, "predictions")}>
        Score it as {doubt === "truth" ? "decisions" : "a model"}
      </Button>
      {doubt === "truth" && "file" in source && (
        <Button onClick={() => moveTo("score/readings", [source])}>Set the model against this reader</Button>
      )}
      <Button onClick={() => setRole(table, "unknown")}>Do not use it</Button>
    </>
  );
  return (
    <div role="alert">
      <Notice tone="warning" title={`What is ${source.name}?`} actions={actions}>
        {doubt === "truth"
          ? `It holds labels. It could be the truth${truth ? `, in place of ${truth}` : ""}, or the yes/no decisions of a reader, a labeller or a model.`
          : "It could be the author’s reference scores, against which the model’s outputs here are checked, or another model’s predictions."}{" "}
        It is not used until you say.
      </Notice>
    </div>
  );
}

const POLICIES: Record<LabelPolicy, string> = { negative: "negative", positive: "positive", leave_out: "left out" };

/** What blank and uncertain labels count as. It can move a result far, so it stands above the result. */
export function UnclearLabels(): JSX.Element | null {
  const { answer, evaluation, protocol, truthTable } = useWorkspace();
  const [classes, owner] = [evaluation.value?.cohort.classes ?? [], truthTable.value?.source];
  const kinds = (["blank", "uncertain"] as const).flatMap((kind) => {
    const having = classes.filter(({ unclear }) => unclear[kind] > 0);
    const count = having.reduce((sum, { unclear }) => sum + unclear[kind], 0);
    return having[0] ? [{ kind, count, policy: protocol.value?.reading[kind] ?? having[0].unclear[`${kind}_as`] }] : [];
  });
  if (kinds.length === 0 || !owner) return null;
  const selects = kinds.map(({ kind, count, policy }) => {
    const choices = Object.entries(POLICIES).map(([key, label]) => ({ label, flag: "", patch: { [kind]: key } }));
    const question = { text: `What ${kind} labels count as`, choices, owner };
    const label = `${plural(count, `${kind} label`)} ${count === 1 ? "counts" : "count"} as`;
    return (
      <Select
        key={kind}
        label={label}
        value={policy}
        options={choicesOf(POLICIES)}
        onChange={(next) => answer([question], POLICIES[next])}
      />
    );
  });
  return (
    <Notice tone="warning" actions={selects}>
      Some labels of {owner.name} are neither positive nor negative. What they count as can change the result a great
      deal.
    </Notice>
  );
}

/** Asks for the threshold without which a model's uncalibrated scores call no case. */
export function MissingThreshold(): JSX.Element {
  const { evaluation, protocol, changeProtocol } = useWorkspace();
  const models = evaluation.value?.models ?? [];
  const notices = models.map(({ name, source_name, classes }) => {
    const histogram = classes.find(({ rule }) => rule.kind === "unset")?.histogram;
    if (!histogram) return null;
    const [low, high] = [histogram[0]?.from, histogram.at(-1)?.to].map((end) => Number(end?.toPrecision(3)));
    const set = (threshold: number | null): void =>
      changeProtocol(({ decisions }) => {
        if (models.length === 1) decisions.threshold = threshold;
        else
          decisions.model_thresholds[source_name] = {
            class_thresholds: {},
            ...decisions.model_thresholds[source_name],
            threshold,
          };
      });
    const { threshold, model_thresholds } = protocol.value?.decisions ?? {};
    const field = (
      <NumberField
        label={models.length === 1 ? "The model’s threshold" : `Threshold of ${name}`}
        value={(models.length === 1 ? threshold : model_thresholds?.[source_name]?.threshold) ?? null}
        onChange={set}
      />
    );
    return (
      <Notice key={source_name} tone="warning" title="Sensitivity and specificity need a threshold" actions={field}>
        The scores of {name} run from about {low} to {high}, and are not probabilities. Enter the score from which its
        maker calls a case positive.
      </Notice>
    );
  });
  return <>{notices}</>;
}
