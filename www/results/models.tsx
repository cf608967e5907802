import type { JSX } from "preact";
import { modelForests, rankCharts } from "../figures";
import { Disclosure, Select } from "../ui";
import { useWorkspace } from "../workspace/context";
import { ExportButton } from "./downloads";
import { Figures, Heading, Tables, tablesOn, type SectionProps } from "./section";

export function Models(props: SectionProps): JSX.Element {
  const { changeProtocol, isLive, metrics, wantedModel } = useWorkspace();
  const { evaluation, presentation } = props;
  const { models, leaderboard } = evaluation;
  const info = leaderboard && metrics.value.get(leaderboard.metric);
  const sentences = presentation.comparison.map((sentence) => <p key={sentence}>{sentence}</p>);
  // A sentence for each of many models is no longer a summary.
  const lead = models.length > 4 ? 1 : sentences.length;
  const modelButton = (name: string): JSX.Element | string => {
    const index = models.findIndex((model) => model.name === name);
    return index < 0 ? (
      name
    ) : (
      <button
        type="button"
        class="link"
        aria-pressed={index === props.model}
        onClick={() => (wantedModel.value = index)}
      >
        {name}
      </button>
    );
  };
  return (
    <>
      <Heading title="Models compared" about="Every model is judged on the same cases and the same resamples.">
        <Select
          label="Compare with"
          disabled={!isLive.value}
          value={models[leaderboard?.reference ?? 0]?.source_name ?? ""}
          options={models.map(({ source_name, name }) => [source_name, name] as const)}
          onChange={(name) => changeProtocol(({ comparison }) => (comparison.reference = name))}
        />
      </Heading>
      <div class="stack tight wrap">{sentences.slice(0, lead)}</div>
      <Tables untitled tables={tablesOn("leaderboard", props)} rowHead={modelButton} />
      <Figures
        build={() => [...(info ? modelForests(evaluation, info) : []), ...rankCharts(evaluation)]}
        from={[evaluation]}
      />
      <Disclosure summary="Paired differences and tests">
        {sentences.length > lead && <div class="stack tight wrap">{sentences.slice(lead)}</div>}
        <Tables tables={presentation.tables.filter(({ topic }) => topic === "comparisons")} />
      </Disclosure>
      <div class="row">
        <ExportButton label="Comparisons (CSV)" form="comparisons_csv" file="comparisons.csv" />
      </div>
    </>
  );
}
