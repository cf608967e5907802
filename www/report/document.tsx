import { flowChart, modelForests, rankCharts, subgroupForest } from "../figures";
import { leadingModel, tablesOn, titleOf, type Content } from "./content";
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
  const tables = tablesOn(content, "headlines", "criteria", "counts", "classes", "groups", "other_metrics", "operating_points");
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
  const { evaluation, metrics } = content;
  await sheet.section("Subgroups");
  if (evaluation.subgroups.length === 0) return sheet.paragraphs(["No subgroups were analysed."]);
  const model = leadingModel(evaluation);
  const about = evaluation.models.length > 1 ? evaluation.models[model]?.name : undefined;
  const info = metrics.get(evaluation.protocol.headlines[0]?.metric ?? "auroc");
  if (info) await sheet.figures(evaluation.subgroups.map((_, column) => ({ chart: subgroupForest(evaluation, column, { model, class: null }, info), about })));
  await sheet.tables(tablesOn(content, "subgroups"));
}

async function writeLimits(sheet: Sheet, { presentation }: Content): Promise<void> {
  await sheet.section("Warnings and limits");
  await sheet.write(<Warnings warnings={presentation.warnings} />);
  await sheet.write(<ul>{presentation.limits.map((limit) => <li key={limit}>{limit}</li>)}</ul>);
}

async function writeMethods(sheet: Sheet, { presentation }: Content): Promise<void> {
  await sheet.section("Methods");
  await sheet.paragraphs(presentation.methods);
}

async function writeRecord(sheet: Sheet, { evaluation, presentation, protocol }: Content): Promise<void> {
  await sheet.section("Record");
  await sheet.write(<LabelledTable name="Version, seed and fingerprints" lines={presentation.provenance} />);
  await sheet.write(<><h3>Protocol in full</h3><pre>{protocol}</pre></>);
  if (evaluation.run) await sheet.write(<><h3>Recipe in full</h3><pre>{evaluation.run.recipe}</pre></>);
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
  await body.write(<Summary content={content} />);
  for (const write of [writeStudy, writeComparison, writeResults, writeFigures, writeSubgroups, writeLimits, writeMethods, writeRecord]) await write(body, content);
  return `<!doctype html>\n<html lang="en">\n<head>${head.html}</head>\n<body><main>\n${body.html}\n</main></body>\n</html>\n`;
}
