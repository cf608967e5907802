/** The document as one HTML file. */
import type { ComponentChildren, JSX } from "preact";
import { chartsOf } from "../figures";
import type {
  Block,
  Document,
  Evaluation,
  HeadlineFigure,
  Metric,
  MetricInfo,
  Severity,
} from "../generated/score/score.js";
import { writeClasses } from "./class-figures";
import { LabelledTable, ReportTable } from "./report-table";
import styles from "./report.css?inline";
import { Sheet } from "./sheet";
import { fitted } from "./widths";

/** Whatever becomes of the file, it can run nothing and fetch nothing. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
const SEVERITIES: Record<Severity, string> = { serious: "Serious", warning: "Warning", note: "Note" };

type Metrics = ReadonlyMap<Metric, MetricInfo>;

function Headline({ label, value, interval, basis, beside, note }: HeadlineFigure): JSX.Element {
  return (
    <div class="headline">
      <dt>{label}</dt>
      <dd class="value">{value}</dd>
      {interval && <dd>{interval}</dd>}
      <dd class="note">{[basis, ...beside, note].map((text) => text && <div key={text}>{text}</div>)}</dd>
    </div>
  );
}

/** A block that needs no number. On the first sheet, a table gives only the columns that fit. */
function unnumbered(block: Block): ComponentChildren {
  switch (block.kind) {
    case "heading":
      return <h3>{block.text}</h3>;
    case "paragraph":
    case "aside":
      return <p class={block.kind === "aside" ? "note" : undefined}>{block.text}</p>;
    case "list":
      return (
        <ul>
          {block.items.map((item) => (
            <li key={item}>{item}</li>
          ))}
        </ul>
      );
    case "table":
      return <ReportTable table={fitted(block.table)[0] ?? block.table} />;
    case "headlines":
      return (
        <dl class="headlines">
          {block.figures.map((figure) => (
            <Headline key={figure.label} {...figure} />
          ))}
        </dl>
      );
    case "warnings":
      return (
        block.lines.length > 0 && (
          <ul class="warnings">
            {block.lines.map(({ severity, text }) => (
              <li key={text} class={severity}>
                <strong>{SEVERITIES[severity]}.</strong> {text}
              </li>
            ))}
          </ul>
        )
      );
    case "labelled":
      return <LabelledTable {...block} />;
    case "listing": {
      // One paragraph for each field. Copied out, it is still valid JSON.
      const lines = block.json.trim().replace(/\n {3,}|\n {2}(?=[}\]])/g, " ");
      return (
        <div class="listing">
          <h3>{block.title}</h3>
          {lines.split("\n").map((line, index) => (
            <code key={index}>{line.trim()}</code>
          ))}
        </div>
      );
    }
    case "figures":
    case "extract":
      return null;
  }
}

/** The summary's words, its figures in whatever room those leave, and its last block at the foot. */
function firstSheet(
  { title, byline, sections: [summary] }: Document,
  sheet: Sheet,
  evaluation: Evaluation,
  metrics: Metrics,
): JSX.Element {
  const blocks = summary?.blocks.flatMap((block) => (block.kind === "extract" ? block.blocks : [block])) ?? [];
  const plans = blocks.flatMap((block) => (block.kind === "figures" ? block.figures : []));
  return (
    <section class="summary" aria-label={summary?.title}>
      <div>
        <h1>{title}</h1>
        <p class="byline">{byline}</p>
        <h2>{summary?.title}</h2>
        {blocks.slice(0, -1).map(unnumbered)}
      </div>
      <div class="spare-room">
        <div class="figures">
          {plans
            .flatMap((plan) => chartsOf(plan, evaluation, metrics))
            .map((chart) => (
              <figure key={chart.name}>
                <figcaption>
                  <strong>{chart.title}</strong>
                </figcaption>
                {sheet.chart(chart)}
              </figure>
            ))}
        </div>
      </div>
      <div class="disclaimer">{blocks.slice(-1).map(unnumbered)}</div>
    </section>
  );
}

async function write(block: Block, sheet: Sheet, evaluation: Evaluation, metrics: Metrics): Promise<void> {
  if (block.kind === "table") return sheet.table(block.table);
  if (block.kind !== "figures") return sheet.write(unnumbered(block));
  const charts = [];
  for (const plan of block.figures) {
    const about = "model" in plan && evaluation.models.length > 1 ? evaluation.models[plan.model]?.name : undefined;
    if (plan.kind === "classes") await writeClasses(sheet, evaluation, plan.model);
    else charts.push(...chartsOf(plan, evaluation, metrics).map((chart) => ({ chart, about })));
  }
  await sheet.figures(charts);
}

/** Both must be the scorer's `report()`, which holds no file name. The same content gives the same bytes. */
export async function reportHtml(document: Document, evaluation: Evaluation, metrics: Metrics): Promise<string> {
  const [head, body] = [new Sheet(), new Sheet()];
  await head.write(
    <>
      <meta charset="utf-8" />
      <meta http-equiv="Content-Security-Policy" content={POLICY} />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta name="google" content="notranslate" />
      <title>{document.title}</title>
      <style>{styles}</style>
    </>,
  );
  await body.write(firstSheet(document, body, evaluation, metrics));
  for (const [index, { title, blocks }] of document.sections.slice(1).entries()) {
    await body.write(
      <h2>
        {index + 1}. {title}
      </h2>,
    );
    for (const block of blocks) await write(block, body, evaluation, metrics);
  }
  return `<!doctype html>\n<html lang="en" translate="no">\n<head>${head.html}</head>\n<body><main>\n${body.html}\n</main></body>\n</html>\n`;
}
