/** Numbers in figures. All but the ticks of axes are written by Rust, as those in the tables are. */
import { compileModule } from "../embedded";
import { initSync, isPercent, writeDifference, writeEstimate, writeThreshold } from "../generated/score/score.js";
import type { Difference, Estimate, Evaluation, Metric } from "../generated/score/score.js";

/** No figure can be built until this has resolved. */
export async function prepareNumbers(): Promise<void> {
  initSync({ module: await compileModule("score") });
}

/** An estimate or a difference. */
export type Interval = Pick<Estimate | Difference, "value" | "lower" | "upper" | "note">;

/** Writes the values of one metric. */
export interface Notation {
  /** The value, and its interval if it has one. */
  parts(estimate: Interval | undefined): string[];
  value(number: number): string;
  tick(number: number): string;
  /** The value and its interval, or the word "undefined". */
  interval(estimate: Interval | undefined): string;
}

/** At most `digits` significant digits, with a true minus sign. */
export function short(number: number, digits = 3): string {
  return String(Number(number.toPrecision(digits))).replace(/^-/, "−");
}

/** 0.25 as "25%". */
export function percentTick(fraction: number): string {
  return `${short(100 * fraction)}%`;
}

function notation(metric: Metric, percent: boolean, write = writeEstimate): Notation {
  const parts = (estimate?: Partial<Interval>): string[] =>
    write(metric, percent, estimate?.value, estimate?.lower, estimate?.upper);
  return {
    parts,
    value: (value) => parts({ value }).join(),
    tick: (number) =>
      isPercent(metric, percent) ? short(100 * number) + (write === writeEstimate ? "%" : "") : short(number),
    interval: (estimate) => parts(estimate).reduce((value, ends) => `${value} (${ends})`),
  };
}

export const PERCENT = /* @__PURE__ */ notation("prevalence", false);

/** How this evaluation writes a metric. */
export function metricNotation({ protocol }: Evaluation, metric: Metric): Notation {
  return notation(metric, protocol.report.percent);
}

/** How it writes differences in a metric, and the unit that an axis must name. */
export function differenceNotation({ protocol: { report } }: Evaluation, metric: Metric): Notation & { unit: string } {
  return {
    ...notation(metric, report.percent, writeDifference),
    unit: isPercent(metric, report.percent) ? ", in percentage points" : "",
  };
}

/** Such as "95% interval". */
export function intervalName(evaluation: Evaluation): string {
  return `${percentTick(evaluation.protocol.statistics.level)} interval`;
}

/** A hint's line for a rate. */
export function rateLine(name: string, rate: number): string {
  return `${name} ${PERCENT.value(rate)}`;
}

/** A hint's line for a threshold, if the point has one. */
export function thresholdLines(threshold: number | null): string[] {
  return threshold === null ? [] : [`Threshold ${writeThreshold(threshold)}`];
}
