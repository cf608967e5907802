import { signal } from "@preact/signals";
import type { Metric, MetricInfo, Protocol } from "../generated/score/score.js";
import { scorer } from "./scorer";

/** Every metric's name and meaning, in the order of the results CSV. It is filled before any evaluation is shown. */
export const metrics = signal<ReadonlyMap<Metric, MetricInfo>>(new Map());

let loading: Promise<Protocol[]> | undefined;

/** The built-in protocols, the default first. The first call starts the scoring worker. */
export function builtInProtocols(): Promise<Protocol[]> {
  loading ??= scorer.ask("metricInfo").then((list) => {
    metrics.value = new Map(list.map((info) => [info.metric, info]));
    return scorer.ask("builtInProtocols");
  });
  return loading;
}
