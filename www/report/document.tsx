import type { JSX } from "preact";
import { flowChart, modelForests, rankCharts, subgroupForest } from "../figures";
import { aboutLeader, leadingMetric, leadingModel, tablesOn, titleOf, type Content } from "./content";
import { writeFigures } from "./figure-section";
import { LabelledTable } from "./report-table";
import styles from "./report.css?inline";
import { Sheet } from "./sheet";
import { Summary, Warnings } from "./summary";

/** Whatever becomes of the file, it can run nothing and fetch nothing. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

async function writeStudy(sheet: Sheet, content: Content): Promise<void> {
  await sheet.section("Study and cases");
  await sheet.write(<LabelledTable name="Statements about the study" lines={content.presentation.statements} />);
  await sheet.figures([{ chart: flowChart(content.evaluation) }]);
  await sheet.tables(tablesOn(content, "flow", "cohort"));
}

async function writeComparison(sheet: Sheet, content: Content): Promise<void> {
  const { evaluation, presentation, metrics } = content;
  const info = evaluation.leaderboard && metrics.get(evaluation.leaderboard.metric);
  if (!info) return;
  await sheet.section("Comparison of models");
  await sheet.paragraphs(presentation.comparison);
  await sheet.tables(tablesOn(content, "leaderboard"));
  await sheet.figures([...modelForests(evaluation, info), ...rankCharts(evaluation)].map((chart) => ({ chart })));
  await sheet.tables(tablesOn(content, "comparisons"));
}

async function writeResults(sheet: Sheet, content: Content): Promise<void> {
  const { evaluation, presentation } = content;
  // The results of an only class are the main results.
  const byClass = evaluation.cohort.classes.length > 1 ? (["classes", "groups"] as const) : [];
  const tables = tablesOn(content, "headlines", "criteria", ...byClass, "counts", "other_metrics", "operating_points");
  await sheet.section("Results");
  await sheet.tables(tables.filter(({ model }) => model === null));
  for (const [index, { name }] of evaluation.models.entries()) {
    if (evaluation.models.length > 1) {
      await sheet.write(<h3>{name}</h3>);
      await sheet.paragraphs([presentation.models[index]?.sentences.join(" ") ?? ""]);
    }
    await sheet.tables(tables.filter(({ model }) => model === index));
  }
}

async function writeSubgroups(sheet: Sheet, content: Content): Promise<void> {
  const { evaluation } = content;
  await sheet.section("Subgroups");
  if (evaluation.subgroups.length === 0) return sheet.paragraphs(["No subgroups were analysed."]);
  const model = leadingModel(evaluation);
  const about = aboutLeader(evaluation);
  const info = leadingMetric(content);
  if (info)
    await sheet.figures(
      evaluation.subgroups.map((_, column) => ({
        chart: subgroupForest(evaluation, column, { model, class: null }, info),
        about,
      })),
    );
  await sheet.tables(tablesOn(content, "subgroups"));
}

async function writeLimits(sheet: Sheet, { presentation }: Content): Promise<void> {
  await sheet.section("Warnings and limits");
  await sheet.write(<Warnings warnings={presentation.warnings} />);
  await sheet.write(
    <ul>
      {presentation.limits.map((limit) => (
        <li key={limit}>{limit}</li>
      ))}
    </ul>,
  );
}

async function writeMethods(sheet: Sheet, { presentation }: Content): Promise<void> {
  await sheet.section("Methods");
  await sheet.paragraphs(presentation.methods);
}

/** Saved JSON, set with one paragraph for each of its fields. Copied out, it is still valid. */
function Listing({ title, json }: { title: string; json: string }): JSX.Element {
  const lines = json
    .trim()
    .replace(/\n {3,}|\n {2}(?=[}\]])/g, " ")
    .split("\n");
  return (
    <div class="listing">
      <h3>{title}</h3>
      {lines.map((line, index) => (
        <code key={index}>{line.trim()}</code>
      ))}
    </div>
  );
}

async function writeRecord(sheet: Sheet, { evaluation, presentation, protocol }: Content): Promise<void> {
  await sheet.section("Record");
  await sheet.write(<LabelledTable name="Version, seed and fingerprints" lines={presentation.provenance} />);
  await sheet.write(<Listing title="Protocol in full" json={protocol} />);
  if (evaluation.run) await sheet.write(<Listing title="Recipe in full" json={evaluation.run.recipe} />);
}

/** The report as one HTML file. The same content gives the same bytes. */
export async function reportHtml(content: Content): Promise<string> {
  const head = new Sheet();
  await head.write(
    <>
      <meta charset="utf-8" />
      <meta http-equiv="Content-Security-Policy" content={POLICY} />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <title>{titleOf(content.evaluation)}</title>
      <style>{styles}</style>
    </>,
  );
  const body = new Sheet();
  await body.write(<Summary content={content} sheet={body} />);
  for (const write of [
    writeStudy,
    writeComparison,
    writeResults,
    writeFigures,
    writeSubgroups,
    writeLimits,
    writeMethods,
    writeRecord,
  ])
    await write(body, content);
  return `<!doctype html>\n<html lang="en">\n<head>${head.html}</head>\n<body><main>\n${body.html}\n</main></body>\n</html>\n`;
}
