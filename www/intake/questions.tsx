/** The questions and refusals that keep files from being scored. */
import type { JSX } from "preact";
import type { Failure } from "../state/joining";
import type { Table } from "../state/tables";
import { Button, Notice } from "../ui";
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
  const { setRole, takeAsReference, truthTable } = useWorkspace();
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
