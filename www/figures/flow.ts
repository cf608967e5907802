import type { Evaluation, TableLedger } from "../generated/score/score.js";
import { formatCount, plural } from "../ui/format";
import type { Chart, Hint } from "./chart";
import { colour } from "./palette";
import { canvas, element, label, LINE_HEIGHT, wrapped } from "./svg";

/** One table, or several whose accounts are the same. */
interface Lane {
  name: string;
  unit: string;
  table: TableLedger;
}

const PADDING = 9;
const BOX = 150;
const GAP = 26;
const LINE = { stroke: colour("guide"), fill: "none", "stroke-width": 1.25 };

/** "1 to 3, 5" for the ascending numbers 1, 2, 3, 5. */
function ranges(numbers: number[]): string {
  const starts = numbers.filter((number) => !numbers.includes(number - 1));
  const ends = numbers.filter((number) => !numbers.includes(number + 1));
  return starts
    .map((start, index) => (start === ends[index] ? String(start) : `${start} to ${ends[index]}`))
    .join(", ");
}

function lanesOf(tables: TableLedger[]): Lane[] {
  const predictions = tables.filter(({ role }) => role === "predictions");
  const account = ({ total, left_out }: TableLedger): string => JSON.stringify([total, left_out]);
  return tables.flatMap((table): Lane[] => {
    if (table.role === "truth") return [{ name: "Truth", unit: "row", table }];
    if (table.role !== "predictions") return [{ name: "Images", unit: "file", table }];
    const alike = predictions.filter((other) => account(other) === account(table));
    if (alike[0] !== table) return [];
    const numbers = predictions.length > 1 ? ` ${ranges(alike.map((other) => predictions.indexOf(other) + 1))}` : "";
    return [{ name: `Predictions${numbers}${alike.length > 1 ? ", each" : ""}`, unit: "row", table }];
  });
}

/** A box whose first paragraph is bold, with `top` or its middle at the given height. */
function box(
  x: number,
  top: (height: number) => number,
  width: number,
  paragraphs: string[],
  style: Record<string, string>,
) {
  const lines = paragraphs.flatMap((text, index) =>
    wrapped(text, (width - 2 * PADDING) * (index === 0 ? 0.92 : 1)).map((line) => ({ line, bold: index === 0 })),
  );
  const height = lines.length * LINE_HEIGHT + 2 * PADDING;
  const y = top(height);
  const node = element(
    "g",
    {},
    element("rect", { x, y, width, height, rx: 4, ...LINE, ...style }),
    ...lines.map(({ line, bold }, index) =>
      label(x + PADDING, y + PADDING + (index + 0.5) * LINE_HEIGHT, line, bold ? { "font-weight": "bold" } : {}),
    ),
  );
  return { node, bottom: y + height };
}

function arrowhead(x: number, y: number, degrees: number): SVGPathElement {
  return element("path", {
    d: "M0,0l-7,-3.5v7Z",
    fill: colour("guide"),
    transform: `translate(${x},${y}) rotate(${degrees})`,
  });
}

/** From each table's rows, past those left out, to the cases that were scored. */
export function flowChart({ ledger, cohort }: Evaluation): Chart {
  const lanes = lanesOf(ledger.tables);
  const [only] = cohort.classes.length === 1 ? cohort.classes : [];
  const outcome = [
    `${plural(cohort.cases, "case")} scored`,
    cohort.patients === null ? "Patients not identified" : plural(cohort.patients, "patient"),
    ...(only
      ? [`${formatCount(only.positives)} positive`, `${formatCount(only.negatives)} negative`]
      : [plural(cohort.classes.length, "class", "classes")]),
  ];
  const reasons = ({ left_out }: TableLedger): string[] =>
    left_out.map(({ count, text }) => `${formatCount(count)}: ${text}`);
  const account = ({ name, unit, table }: Lane): string[] => [
    name,
    `${formatCount(table.scored)} of ${plural(table.total, unit)} scored`,
    ...reasons(table),
  ];
  return {
    name: "flow",
    title: "Flow of cases",
    caption: `Every row that was read is either used or left out for a stated reason.${lanes.some(({ table }) => table.scored > cohort.cases) ? " Several rows can make one case." : ""}`,
    wide: true,
    draw(room) {
      const width = Math.min(room, 720);
      const bus = width - BOX - GAP;
      const nodes: SVGElement[] = [];
      const hints: Hint[] = [];
      let top = 1;
      for (const lane of lanes) {
        const { name, unit, table } = lane;
        const y = top + PADDING + LINE_HEIGHT;
        const source = box(1, () => top, BOX, [name, plural(table.total, unit)], { fill: colour("wash") });
        const used = table.left_out.length > 0 ? `${formatCount(table.scored)} used` : "All used";
        nodes.push(
          source.node,
          element("path", { d: `M${BOX + 1},${y}H${bus}`, ...LINE }),
          label(bus - 6, y - 10, used, { "text-anchor": "end", fill: colour("muted") }),
        );
        hints.push({ x: BOX + 1, y, lines: () => account(lane) });
        top = source.bottom;
        if (table.left_out.length > 0) {
          const heading = `${formatCount(table.total - table.scored)} left out`;
          const aside = box(BOX + GAP, () => y + 20, bus - BOX - 2 * GAP + 6, [heading, ...reasons(table)], {
            "stroke-dasharray": "4 3",
          });
          nodes.push(
            element("path", { d: `M${BOX + 2 * GAP},${y}v14`, ...LINE }),
            arrowhead(BOX + 2 * GAP, y + 20, 90),
            aside.node,
          );
          top = Math.max(top, aside.bottom);
        }
        top += 14;
      }
      const [first, last] = [hints[0]?.y ?? 0, hints.at(-1)?.y ?? 0];
      const middle = (first + last) / 2;
      const scored = box(width - BOX - 1, (height) => Math.max(1, middle - height / 2), BOX, outcome, {
        stroke: colour("blue"),
      });
      nodes.push(
        element("path", { d: `M${bus},${first}V${last}M${bus},${middle}h${GAP - 7}`, ...LINE }),
        arrowhead(bus + GAP - 1, middle, 0),
        scored.node,
      );
      const description = `Flow of cases. ${[...lanes.map(account), outcome].map((lines) => `${lines.join("; ")}.`).join(" ")}`;
      return { svg: canvas(width, Math.max(top - 14, scored.bottom) + 1, description, ...nodes), hints };
    },
  };
}
