import type { Difference, Estimate, Evaluation, MetricInfo } from "../generated/score/score.js";

/** An estimate or a difference. */
export type Interval = Pick<Estimate | Difference, "value" | "lower" | "upper" | "note">;

/** Writes the values of one metric. */
export interface Notation {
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

/** Rounds as the tables do: halves away from zero, and never onto 0 or 1, which would claim perfection. */
function notation(unit: string, factor: number, decimals: number): Notation {
  const one = factor * 10 ** decimals;
  const fixed = (steps: number): string => (steps / 10 ** decimals).toFixed(decimals);
  const digits = (number: number): string => {
    const steps = Math.round(Math.abs(number) * one * (1 + 4 * Number.EPSILON));
    if (number < 0) return (steps > 0 ? "−" : "") + fixed(steps);
    if (steps === one && number < 1) return `>${fixed(one - 1)}`;
    return steps === 0 && number > 0 ? `<${fixed(1)}` : fixed(steps);
  };
  return {
    value: (number) => digits(number) + unit,
    tick: (number) => short(factor * number) + unit,
    interval(estimate) {
      if (estimate?.value == null) return "undefined";
      const { value, lower, upper } = estimate;
      return (
        digits(value) +
        unit +
        (lower === null || upper === null ? "" : ` (${digits(lower)} to ${digits(upper)}${unit})`)
      );
    },
  };
}

export const PERCENT = notation("%", 100, 1);
export const DECIMAL = notation("", 1, 3);
/** Differences between percentages are in points, which the axis names. */
export const POINTS = notation("", 100, 1);

/** How this evaluation writes AUROC, AP and the like. */
export function indexNotation(evaluation: Evaluation): Notation {
  return evaluation.protocol.report.percent ? PERCENT : DECIMAL;
}

/** How this evaluation writes a metric. */
export function metricNotation(evaluation: Evaluation, info: MetricInfo): Notation {
  if (info.unit === "fraction") return PERCENT;
  return info.unit === "index" ? indexNotation(evaluation) : DECIMAL;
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
  if (threshold === null) return [];
  // A confident model's thresholds crowd just under 1.
  const nines = threshold > 0.9 && threshold < 1 ? Math.floor(-Math.log10(1 - threshold)) : 0;
  return [`Threshold ${short(threshold, 4 + nines)}`];
}
