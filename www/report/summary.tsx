import type { JSX } from "preact";
import { classCharts, classForest, longTailChart, modelForests, type Chart } from "../figures";
import type { HeadlineFigure, ModelPresentation, Verdict, VerdictLine, WarningLine } from "../generated/score/score.js";
import { plural } from "../ui";
import { leadingMetric, leadingModel, tablesOn, titleOf, type Content } from "./content";
import { ReportTable } from "./report-table";
import type { Sheet } from "./sheet";
import { fitted } from "./widths";

const VERDICTS: Record<Verdict, string> = { met: "Met", not_met: "Not met", inconclusive: "Inconclusive" };
const SEVERITIES: Record<WarningLine["severity"], string> = { serious: "Serious", warning: "Warning", note: "Note" };

/** What keeps the summary to one page. The sections after it leave nothing out. */
const MOST = { headlines: 6, criteria: 6, findings: 4, forestRows: 8, models: 10, warningLetters: 750 };

function Headline({ figure }: { figure: HeadlineFigure }): JSX.Element {
  return (
    <div class="headline">
      <dt>{figure.label}</dt>
      <dd class="value">{figure.value}</dd>
      {figure.interval && <dd>{figure.interval}</dd>}
      <dd class="note">
        {[figure.basis, ...figure.beside, figure.note].filter(Boolean).map((text) => (
          <div key={text}>{text}</div>
        ))}
      </dd>
    </div>
  );
}

/** Every verdict, or else only their tally: a selection could hide a failure. */
function Criteria({ verdicts }: { verdicts: VerdictLine[] }): JSX.Element | null {
  if (verdicts.length === 0) return null;
  if (verdicts.length > MOST.criteria) {
    const count = (verdict: Verdict): number => verdicts.filter((line) => line.on_interval === verdict).length;
    return (
      <p>
        <strong>Criteria,</strong> judged on the interval: {count("met")} met, {count("not_met")} not met,{" "}
        {count("inconclusive")} inconclusive. Results lists each.
      </p>
    );
  }
  const rows = verdicts.map((line) => [
    line.criterion,
    line.observed,
    VERDICTS[line.on_estimate],
    VERDICTS[line.on_interval],
  ]);
  return (
    <ReportTable
      table={{
        title: "Criteria",
        header: ["Criterion", "Observed", "On the estimate", "On the interval"],
        rows,
        notes: [],
      }}
    />
  );
}

function OneModel({ model }: { model: ModelPresentation }): JSX.Element {
  return (
    <>
      <ul>
        {model.sentences.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
      <dl class="headlines">
        {model.headlines.slice(0, MOST.headlines).map((figure) => (
          <Headline key={figure.label} figure={figure} />
        ))}
      </dl>
      <Criteria verdicts={model.verdicts} />
    </>
  );
}

function SeveralModels({ content }: { content: Content }): JSX.Element {
  const { comparison, models } = content.presentation;
  const findings =
    comparison.length > MOST.findings
      ? [comparison[0], `Comparison of models gives ${comparison.length - 1} further findings.`]
      : comparison;
  const verdicts = models.flatMap(({ verdicts }, index) =>
    verdicts.map((line) => ({ ...line, criterion: `${content.evaluation.models[index]?.name}: ${line.criterion}` })),
  );
  return (
    <>
      <ul>
        {findings.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
      {tablesOn(content, "leaderboard")
        .flatMap(fitted)
        .slice(0, 1)
        .map((table) => {
          const notes = table.rows.length > MOST.models ? [`Comparison of models lists all ${table.rows.length}.`] : [];
          return (
            <ReportTable
              key={table.title}
              table={{ ...table, rows: table.rows.slice(0, MOST.models), notes: [...table.notes, ...notes] }}
            />
          );
        })}
      <Criteria verdicts={verdicts} />
    </>
  );
}

/** Warnings, each led by how much it matters. */
export function Warnings({ warnings }: { warnings: WarningLine[] }): JSX.Element | null {
  if (warnings.length === 0) return null;
  return (
    <ul class="warnings">
      {warnings.map(({ severity, text }) => (
        <li key={text} class={severity}>
          <strong>{SEVERITIES[severity]}.</strong> {text}
        </li>
      ))}
    </ul>
  );
}

/** The gravest warnings that fit, and always the first. */
function gravest(warnings: WarningLine[]): WarningLine[] {
  let letters = 0;
  return warnings.filter(({ text }, index) => (letters += text.length + 60) <= MOST.warningLetters || index === 0);
}

/** The one or two figures that say most. */
function keyCharts(content: Content): Chart[] {
  const { evaluation, metrics } = content;
  const { cohort, leaderboard, models } = evaluation;
  if (cohort.classes.length === 1) {
    const wanted = ["roc", models.length === 1 ? "calibration" : "precision-recall"];
    return classCharts(evaluation, { model: leadingModel(evaluation), class: 0 }).filter(({ name }) =>
      wanted.includes(name),
    );
  }
  const info = leaderboard ? metrics.get(leaderboard.metric) : leadingMetric(content);
  if (!info) return [];
  if (leaderboard) return modelForests(evaluation, info).slice(0, 1);
  const chart =
    cohort.classes.length > MOST.forestRows ? longTailChart(evaluation, 0) : classForest(evaluation, 0, info);
  return chart ? [chart] : [];
}

/** The first page: all that a committee member may read. */
export function Summary({ content, sheet }: { content: Content; sheet: Sheet }): JSX.Element {
  const { evaluation, presentation } = content;
  const [only] = presentation.models.length === 1 ? presentation.models : [];
  const grave = presentation.warnings.filter(({ severity }) => severity !== "note");
  const shown = gravest(grave);
  const subject = only ? evaluation.models[0]?.name : plural(evaluation.models.length, "model");
  return (
    <section class="summary" aria-label="Summary">
      <div>
        <h1>{titleOf(evaluation)}</h1>
        <p class="byline">
          {subject} · Protocol {evaluation.protocol.name} · cxr-eval {evaluation.software}
        </p>
        <h2>Summary</h2>
        <p>{presentation.cohort}</p>
        {only ? <OneModel model={only} /> : <SeveralModels content={content} />}
        <Warnings warnings={shown} />
        {grave.length > shown.length && (
          <p class="note">{plural(grave.length - shown.length, "more warning")}: see Warnings and limits.</p>
        )}
      </div>
      <div class="spare-room">
        <div class="figures">
          {keyCharts(content).map((chart) => (
            <figure key={chart.name}>
              <figcaption>
                <strong>{chart.title}</strong>
              </figcaption>
              {sheet.chart(chart)}
            </figure>
          ))}
        </div>
      </div>
      <p class="disclaimer">
        {presentation.limits[0]} {presentation.disclaimer}
      </p>
    </section>
  );
}
