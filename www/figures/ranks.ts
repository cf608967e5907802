import * as Plot from "@observablehq/plot";
import type { Evaluation, Leaderboard, RunRanks } from "../generated/score/score.js";
import { formatCount, formatPercent, plural } from "../ui/format";
import type { Chart } from "./chart";
import { frame, type PlotPlan } from "./frame";
import { percentTick } from "./numbers";
import { colour, pen } from "./palette";
import { label, shortened, textWidth } from "./svg";

const ROW = 24;
const TOP = 4;

/** The middle of a row. */
function middle(row: number): number {
  return TOP + (row + 0.5) * ROW;
}

/** A plot with a named row for each model. */
function byModel(names: string[], plan: Pick<PlotPlan, "description" | "width" | "x" | "marks">) {
  const nameWidth = Math.min(Math.round(plan.width * 0.35), Math.max(...names.map(textWidth)));
  const drawn = frame({
    ...plan,
    height: names.length * ROW + 2,
    margins: { left: nameWidth + 14, right: 52, top: TOP },
    legend: [],
  });
  drawn.svg.append(...names.map((name, row) => label(0, middle(row), shortened(name, nameWidth))));
  return drawn;
}

function firstPlaceChart({ models, resamples }: Evaluation, { standings }: Leaderboard): Chart | null {
  const bars = standings
    .flatMap(({ model, first_share: share }) =>
      share === null ? [] : [{ name: models[model]?.name ?? "", share, fill: pen(model).colour }],
    )
    .map((bar, row) => ({ ...bar, y: middle(row) }));
  if (bars.length === 0) return null;
  const title = "How often each model ranks first";
  return {
    name: "first-place",
    title,
    caption: `The share of ${plural(resamples, "resample")} of these patients in which each model leads. A lead that other patients would often overturn is no lead.`,
    wide: true,
    draw(width) {
      const { svg, x } = byModel(
        bars.map(({ name }) => name),
        {
          description: `${title}. ${bars.map(({ name, share }) => `${name}: ${formatPercent(share)}.`).join(" ")}`,
          width,
          x: { title: "Share of resamples", domain: [0, 1], format: percentTick },
          marks: [
            Plot.rect(bars, {
              x1: 0,
              x2: "share",
              y1: ({ y }) => y - 7,
              y2: ({ y }) => y + 7,
              fill: { value: "fill", scale: null },
            }),
          ],
        },
      );
      svg.append(...bars.map(({ share, y }) => label(x(share) + 6, y, formatPercent(share))));
      return {
        svg,
        hints: bars.map(({ name, share, y }) => ({
          x: x(share),
          y,
          lines: () => [name, `First in ${formatPercent(share)} of resamples`],
        })),
      };
    },
  };
}

function runRankChart({ models }: Evaluation, { standings }: Leaderboard, runs: RunRanks): Chart {
  const order = standings.map(({ model }) => model).filter((model) => runs.models.includes(model));
  const ranks = order.map((_, index) => index + 1);
  const total = runs.ranks.length;
  const cells = order.flatMap((model, row) =>
    ranks
      .map((rank) => ({
        name: models[model]?.name ?? "",
        rank,
        y: middle(row),
        count: runs.ranks.filter((run) => run[runs.models.indexOf(model)] === rank).length,
      }))
      .filter(({ count }) => count > 0),
  );
  const title = "Rank in each run";
  const finding = `The ranking differs from that of the means in ${formatCount(runs.changed)} of ${plural(total, "run")}.`;
  return {
    name: "run-ranks",
    title,
    caption: `In how many runs each model took each rank; equal values share a rank. ${finding}`,
    wide: true,
    draw(width) {
      const { svg, x } = byModel(
        order.map((model) => models[model]?.name ?? ""),
        {
          description: `${title}. ${finding}`,
          width: Math.min(width, 300 + 60 * ranks.length),
          x: { title: "Rank (1 is best)", domain: [0.5, ranks.length + 0.5], format: String, ticks: ranks },
          marks: [
            [colour("paper"), colour("blue")].map((fill, layer) =>
              Plot.rect(cells, {
                x1: ({ rank }) => rank - 0.5,
                x2: ({ rank }) => rank + 0.5,
                y1: ({ y }) => y - ROW / 2,
                y2: ({ y }) => y + ROW / 2,
                inset: 1,
                fill,
                fillOpacity: { value: ({ count }) => (layer === 0 ? 1 : 0.1 + (0.42 * count) / total), scale: null },
              }),
            ),
          ],
        },
      );
      svg.append(
        ...cells.map(({ rank, y, count }) => label(x(rank), y, formatCount(count), { "text-anchor": "middle" })),
      );
      const hints = cells.map(({ name, rank, y, count }) => ({
        x: x(rank),
        y,
        lines: () => [name, `Rank ${rank} in ${formatCount(count)} of ${plural(total, "run")}`],
      }));
      return { svg, hints };
    },
  };
}

/** How stable the ranking is: over resamples of the patients, and over the models' runs. */
export function rankCharts(evaluation: Evaluation): Chart[] {
  const { leaderboard } = evaluation;
  if (!leaderboard) return [];
  const overRuns = leaderboard.run_ranks && runRankChart(evaluation, leaderboard, leaderboard.run_ranks);
  return [firstPlaceChart(evaluation, leaderboard), overRuns].filter((chart) => chart !== null);
}
