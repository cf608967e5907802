import type { JSX } from "preact";
import type { Cell } from "../generated/score/score.js";
import { Disclosure, Select } from "../ui";
import { useWorkspace } from "../workspace/context";
import { ExportButton } from "./downloads";
import { Figures } from "./figures";
import { Heading, plansOf, tablesOn, type SectionProps } from "./section";
import { Tables } from "./tables";

export function Models(props: SectionProps): JSX.Element {
  const { changeProtocol, isLive } = useWorkspace();
  const { evaluation, presentation } = props;
  const { models, leaderboard } = evaluation;
  const sentences = presentation.comparison.map((sentence) => <p key={sentence}>{sentence}</p>);
  // Of several rivals, only the one on show has its changed calls listed.
  const isShown = ([name]: Cell[]): boolean =>
    props.model === leaderboard?.reference ? models.length === 2 : name?.text === models[props.model]?.name;
  const changes = tablesOn("analysis", props, "models")
    .map((table) => ({ ...table, rows: table.rows.filter(isShown) }))
    .filter(({ rows }) => rows.length > 0);
  // A sentence for each of many models is no longer a summary.
  const lead = models.length > 4 ? 1 : sentences.length;
  return (
    <>
      <Heading title="Models compared" about="Each difference is taken on the cases that both models were scored on.">
        <Select
          label="Compare with"
          disabled={!isLive.value}
          value={models[leaderboard?.reference ?? 0]?.source_name ?? ""}
          options={models.map(({ source_name, name }) => [source_name, name] as const)}
          onChange={(name) => changeProtocol(({ comparison }) => (comparison.reference = name))}
        />
        {/* Below the figures, which arrive last, it would move just as it could be pressed. */}
        <ExportButton label="Comparisons (CSV)" form="comparisons_csv" file="comparisons.csv" />
      </Heading>
      <div class="stack tight wrap">{sentences.slice(0, lead)}</div>
      <Tables untitled tables={tablesOn("leaderboard", props)} />
      <Figures evaluation={evaluation} plans={plansOf(props, "models")} />
      <Tables tables={changes} />
      <Disclosure summary="Paired differences and tests">
        {sentences.length > lead && <div class="stack tight wrap">{sentences.slice(lead)}</div>}
        <Tables tables={tablesOn("comparisons", props)} />
      </Disclosure>
    </>
  );
}
